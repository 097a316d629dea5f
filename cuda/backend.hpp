#pragma once

#include "core/registry.hpp"

namespace runnel::detail::cuda {

/// Adds the cuda back end and its variants.
void add_backend(Registry& registry);

}  // namespace runnel::detail::cuda
