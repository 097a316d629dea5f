#pragma once

#include <cstddef>
#include <memory>

#include "paths/tiles/tile_kernels.hpp"

namespace runnel::detail::cuda {

[[nodiscard]] std::unique_ptr<Kernels> build_per_pivot(Device& device);
/// `rung` is an index into apsp::staged_rungs.
[[nodiscard]] std::unique_ptr<Kernels> build_staged(Device& device, std::size_t rung);
[[nodiscard]] std::unique_ptr<Kernels> build_tuned(Device& device, ElementType type,
                                                   apsp::Signs signs);
}  // namespace runnel::detail::cuda
