#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/registry.hpp"
#include "measure/problems/problem.hpp"
#include "runnel/context.hpp"

namespace runnel::detail::measure {

/// For `verify`, whose cases are too small to fill a GPU, and would otherwise never reach the
/// large tiles that real work runs on.
inline constexpr LimitCaps verify_caps{.resident_blocks = 6, .always_u16 = true};

/// The variants of a registry, and a context for each back end to run them in.
class Testbed {
 public:
  /// `options.backend` is ignored: each context names its own.
  explicit Testbed(Registry registry, const ContextOptions& options = {},
                   const LimitCaps& caps = {});

  /// By job, and then in the registry's order. Throws InputError if there is none.
  [[nodiscard]] std::vector<Variant> variants(const Selection& selection = {}) const;

  [[nodiscard]] Context& context(Backend backend);
  /// Opens the device. Throws DeviceError if it cannot.
  [[nodiscard]] const DeviceInfo& device(Backend backend);
  /// Why the device cannot be opened; empty if it can.
  [[nodiscard]] std::string unavailable_reason(Backend backend);
  [[nodiscard]] int threads() const;

 private:
  Registry registry_;
  ContextOptions options_;
  LimitCaps caps_;
  std::map<Backend, Context> contexts_;
};

/// A copy of a host array on the device of a testbed's context, if that runs passes. Or else the
/// array itself.
[[nodiscard]] Array where_passes_run(Context& context, const Array& array);

}  // namespace runnel::detail::measure
