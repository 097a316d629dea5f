#pragma once

#include <memory>

#include "measure/ceiling_kernels.hpp"

namespace runnel::detail::cuda {

[[nodiscard]] std::unique_ptr<measure::CeilingKernels> build_ceilings(Device& device);

}  // namespace runnel::detail::cuda
