// The tuned matching kernels of gl-compute.
#pragma once

#include <memory>
#include <vector>

#include "core/registry.hpp"
#include "gl/core/shader_source.hpp"

namespace runnel::detail::gl::compute {

[[nodiscard]] std::unique_ptr<Kernels> build_tuned_search(Device& device);
/// Every shader that it can build.
[[nodiscard]] std::vector<ShaderSource> search_shaders();

}  // namespace runnel::detail::gl::compute
