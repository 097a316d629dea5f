#include "cpu/backend.hpp"

#include "apsp/ladder.hpp"
#include "cpu/device.hpp"
#include "cpu/kernels.hpp"

namespace runnel::detail::cpu {

void add_backend(Registry& registry) {
  registry.backends.push_back({Backend::cpu, list_devices, open_device, build_lane_kernels});

  const std::vector<Lane> all_lanes{Lane::u16, Lane::i32, Lane::f32, Lane::f64};
  const char* const tuned_summary = "packed panels and SIMD register tiles, on all cores";
  registry.variants.push_back({"apsp",
                               Backend::cpu,
                               apsp::per_pivot_name,
                               apsp::per_pivot_summary,
                               {Lane::i32},
                               apsp::ladder_lane_limit,
                               build_per_pivot});
  for (const char* job : {"apsp", "minplus"}) {
    registry.variants.push_back(
        {job, Backend::cpu, tuned_variant, tuned_summary, all_lanes, "", build_tuned});
  }
}

}  // namespace runnel::detail::cpu
