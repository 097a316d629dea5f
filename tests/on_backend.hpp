#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <ostream>
#include <string>

#include "core/engine.hpp"
#include "runnel/error.hpp"

namespace runnel {

/// How GoogleTest shows a parameter.
inline std::ostream& operator<<(std::ostream& stream, Backend backend) {
  return stream << to_string(backend);
}

/// A test that runs once on each back end that it is given, and is skipped where one is missing.
class OnBackend : public testing::TestWithParam<Backend> {
 public:
  static std::string name(const testing::TestParamInfo<Backend>& info) {
    std::string text(to_string(info.param));
    std::ranges::replace(text, '-', '_');
    return text;
  }

 protected:
  explicit OnBackend(const detail::LimitCaps& caps = {})
      : context_(std::make_unique<detail::Engine>(ContextOptions{.backend = GetParam()},
                                                  detail::builtin_registry(), with_u16(caps))) {}

  void SetUp() override {
    try {
      device();
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  Context& context() { return context_; }
  detail::Device& device() { return context_.engine().device(GetParam()); }

 private:
  /// So that a job takes the same type on every generation of GPU.
  static detail::LimitCaps with_u16(detail::LimitCaps caps) {
    caps.always_u16 = true;
    return caps;
  }

  Context context_;
};

inline auto every_backend() {
  return testing::Values(Backend::cuda, Backend::gl_compute, Backend::gl_fragment, Backend::cpu);
}

}  // namespace runnel
