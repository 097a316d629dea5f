// The descriptor searches of both GL back ends, and every shader that each can build.
#pragma once

#include <memory>
#include <vector>

#include "gl/core/program.hpp"
#include "match/search_kernels.hpp"

namespace runnel::detail::gl {

namespace compute {
[[nodiscard]] std::unique_ptr<Kernels> build_tuned_search(Device& device);
[[nodiscard]] std::vector<ShaderSource> search_shaders();
/// Adds a variant for each rung of match/ladder.hpp.
void add_search_ladder(Registry& registry);
[[nodiscard]] std::vector<ShaderSource> search_ladder_shaders();
}  // namespace compute

namespace fragment {
[[nodiscard]] std::unique_ptr<Kernels> build_search(Device& device);
[[nodiscard]] std::vector<ShaderSource> search_shaders();
}  // namespace fragment

}  // namespace runnel::detail::gl
