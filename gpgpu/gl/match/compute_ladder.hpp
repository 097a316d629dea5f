// The ladder of matching on gl-compute.
#pragma once

#include <vector>

#include "core/registry.hpp"
#include "gl/core/shader_source.hpp"

namespace runnel::detail::gl::compute {

/// Adds a variant for each rung of match/ladder.hpp.
void add_search_ladder(Registry& registry);
/// Every shader that they can build.
[[nodiscard]] std::vector<ShaderSource> search_ladder_shaders();

}  // namespace runnel::detail::gl::compute
