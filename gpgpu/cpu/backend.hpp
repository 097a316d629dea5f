#pragma once

#include "core/registry.hpp"

namespace runnel::detail::cpu {

/// Adds the cpu back end and its variants.
void add_backend(Registry& registry);

}  // namespace runnel::detail::cpu
