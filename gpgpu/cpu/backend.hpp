#pragma once

#include "core/registry.hpp"

#include <memory>
#include "measure/ceiling_kernels.hpp"

namespace runnel::detail::cpu {

/// Adds the cpu back end and its variants.
void add_backend(Registry& registry);

[[nodiscard]] std::unique_ptr<measure::CeilingKernels> build_ceilings(Device& device);

}  // namespace runnel::detail::cpu
