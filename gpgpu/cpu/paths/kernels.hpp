#pragma once

#include <memory>

#include "core/registry.hpp"

namespace runnel::detail::cpu {

[[nodiscard]] std::unique_ptr<Kernels> build_per_pivot(Device& device);
[[nodiscard]] std::unique_ptr<Kernels> build_tuned(Device& device, ElementType type);

}  // namespace runnel::detail::cpu
