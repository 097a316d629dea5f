#pragma once

#include <memory>

#include "mat4/product_kernels.hpp"

namespace runnel::detail::cuda {

[[nodiscard]] std::unique_ptr<Kernels> build_mat4(Device& device, mat4::Ownership ownership);

}  // namespace runnel::detail::cuda
