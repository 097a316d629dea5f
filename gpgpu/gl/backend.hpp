#pragma once

#include <vector>

#include "core/registry.hpp"
#include "gl/core/program.hpp"

namespace runnel::detail::gl {

/// Each adds a back end and its variants.
void add_compute_backend(Registry& registry);
void add_fragment_backend(Registry& registry);

/// Every shader that either back end can build, with every set of parameters. Drivers accept
/// mistakes that other drivers refuse, so the tests pass these to the reference compiler.
[[nodiscard]] std::vector<ShaderSource> all_shaders();

}  // namespace runnel::detail::gl
