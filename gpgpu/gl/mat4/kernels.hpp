// The 4 × 4 products of both GL back ends.
#pragma once

#include <memory>
#include <vector>

#include "gl/core/program.hpp"
#include "mat4/product_kernels.hpp"

namespace runnel::detail::gl {

namespace compute {
[[nodiscard]] std::unique_ptr<Kernels> build_mat4(Device& device, mat4::Ownership ownership);
/// Every shader that it can build.
[[nodiscard]] std::vector<ShaderSource> mat4_shaders();
}  // namespace compute

namespace fragment {
/// Four passes, each of which writes one row of every product.
[[nodiscard]] std::unique_ptr<Kernels> build_mat4_fourway(Device& device);
[[nodiscard]] std::unique_ptr<Kernels> build_mat4_single_pass(Device& device);
}  // namespace fragment

}  // namespace runnel::detail::gl
