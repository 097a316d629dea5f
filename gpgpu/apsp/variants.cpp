#include "apsp/variants.hpp"

#include <utility>

#include "apsp/ladder.hpp"

namespace runnel::detail::apsp {

void add_variants(Registry& registry, Backend backend, const VariantBuilders& builders) {
  const auto add_rung = [&](const char* name, const char* summary, const auto& build) {
    registry.variants.push_back(
        {"apsp", backend, name, summary, {Lane::i32}, "the ladder is written for i32", build});
  };
  add_rung("per-pivot", "one pass a pivot vertex, straight from memory",
           [build = builders.per_pivot](Device& device, Lane) { return build(device); });
  for (std::size_t rung = 0; builders.staged && rung < staged_rungs.size(); ++rung) {
    add_rung(staged_rungs.at(rung).name, staged_rungs.at(rung).summary,
             [build = builders.staged, rung](Device& device, Lane) { return build(device, rung); });
  }

  const auto add_tuned = [&](const char* job, Signs signs) {
    registry.variants.push_back({job, backend, tuned_variant, builders.tuned_summary,
                                 builders.tuned_lanes, builders.tuned_lane_limit,
                                 [build = builders.tuned, signs](Device& device, Lane lane) {
                                   return build(device, lane, signs);
                                 }});
  };
  add_tuned("apsp", Signs::non_negative);
  add_tuned("minplus", Signs::any);
}

}  // namespace runnel::detail::apsp
