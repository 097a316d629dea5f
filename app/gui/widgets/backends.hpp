// The back ends of this machine, as the pickers show them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runnel/context.hpp"

namespace runnel::gui {

/// Where a job is to run.
struct BackendChoice {
  Backend backend = Backend::automatic;
  int device = 0;
  std::string variant;  ///< For JobOptions::variant: empty is the tuned one.

  bool operator==(const BackendChoice&) const = default;
};

/// Complete before any view is made, and never changed.
struct Backends {
  std::vector<BackendInfo> all;  ///< In the order that `automatic` tries them.
  std::vector<VariantInfo> variants;

  /// Starts the drivers, so it belongs on the worker thread.
  [[nodiscard]] static Backends find();

  /// Empty if the back end has a device, and for `automatic`.
  [[nodiscard]] std::string unavailable_reason(Backend backend) const;
  /// Those that have a device.
  [[nodiscard]] std::vector<Backend> available() const;
  /// Whether some variant of the job computes in a type, such as "f64".
  [[nodiscard]] bool has_type(std::string_view job, Backend backend, std::string_view type) const;
  /// Simplest first. For `automatic`, each name that some available back end has.
  [[nodiscard]] std::vector<VariantInfo> variants_of(std::string_view job, Backend backend) const;
};

/// "Automatic", "CUDA", "GL compute", "GL fragment" or "CPU".
[[nodiscard]] std::string backend_title(Backend backend);

}  // namespace runnel::gui
