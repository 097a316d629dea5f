// The kernels of both GL back ends.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "gl/core/program.hpp"
#include "paths/tiles/tile_kernels.hpp"

namespace runnel::detail::gl {

namespace compute {
[[nodiscard]] std::unique_ptr<Kernels> build_per_pivot(Device& device);
/// `rung` is an index into apsp::staged_rungs.
[[nodiscard]] std::unique_ptr<Kernels> build_staged(Device& device, std::size_t rung);
[[nodiscard]] std::unique_ptr<Kernels> build_tuned(Device& device, ElementType type,
                                                   apsp::Signs signs);
/// Every shader that those can build.
[[nodiscard]] std::vector<ShaderSource> kernel_shaders();
[[nodiscard]] std::unique_ptr<Kernels> build_stream_kernels(Device& device);
}  // namespace compute

namespace fragment {
[[nodiscard]] std::unique_ptr<Kernels> build_per_pivot(Device& device);
[[nodiscard]] std::unique_ptr<Kernels> build_tuned(Device& device, ElementType type,
                                                   apsp::Signs signs);
[[nodiscard]] std::vector<ShaderSource> kernel_shaders();
[[nodiscard]] std::unique_ptr<Kernels> build_stream_kernels(Device& device);
}  // namespace fragment

}  // namespace runnel::detail::gl
