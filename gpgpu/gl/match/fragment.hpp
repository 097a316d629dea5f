// The descriptor search of the gl-fragment back end.
#pragma once

#include <memory>
#include <vector>

#include "core/registry.hpp"
#include "gl/core/shader_source.hpp"

namespace runnel::detail::gl::fragment {

[[nodiscard]] std::unique_ptr<Kernels> build_search(Device& device);
/// Every shader that it can build.
[[nodiscard]] std::vector<ShaderSource> search_shaders();

}  // namespace runnel::detail::gl::fragment
