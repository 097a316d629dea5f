#include "cpu/backend.hpp"

#include "cpu/device.hpp"
#include "cpu/kernels.hpp"
#include "cpu/mat4_kernels.hpp"
#include "cpu/match_kernels.hpp"
#include "mat4/variants.hpp"
#include "paths/tiles/variants.hpp"

namespace runnel::detail::cpu {

void add_backend(Registry& registry) {
  registry.backends.push_back({Backend::cpu, list_devices, open_device, build_lane_kernels});
  apsp::add_variants(
      registry, Backend::cpu,
      {.per_pivot = build_per_pivot,
       .tuned = [](Device& device, Lane lane, apsp::Signs) { return build_tuned(device, lane); },
       .tuned_summary = "packed panels and SIMD register tiles, on all cores",
       .tuned_lanes = {Lane::u16, Lane::i32, Lane::f32, Lane::f64}});
  mat4::add_variants(registry, Backend::cpu,
                     {"plain", "three nested loops, on one core", build_mat4_plain},
                     {tuned_variant, "a matrix in SIMD registers, on all cores", build_mat4_tuned});
  add_match_variants(registry);
}

}  // namespace runnel::detail::cpu
