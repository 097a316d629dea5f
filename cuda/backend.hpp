#pragma once

#include <memory>

#include "core/registry.hpp"
#include "measure/ceiling_kernels.hpp"

namespace runnel::detail::cuda {

/// Adds the cuda back end and its variants.
void add_backend(Registry& registry);

[[nodiscard]] std::unique_ptr<measure::CeilingKernels> build_ceilings(Device& device);

}  // namespace runnel::detail::cuda
