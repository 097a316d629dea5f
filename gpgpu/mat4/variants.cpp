#include "mat4/variants.hpp"

namespace runnel::detail::mat4 {

void add_variants(Registry& registry, Backend backend, const Recipe& simple, const Recipe& fast) {
  for (const Recipe* recipe : {&simple, &fast}) {
    registry.variants.push_back(
        {.job = job_name,
         .backend = backend,
         .name = recipe->name,
         .summary = recipe->summary,
         .types = {ElementType::f32},
         .type_limit = "4x4 products are computed in float32",
         .build = [build = recipe->build](Device& device, ElementType) { return build(device); },
         .stands_for_tuned = recipe == &fast});
  }
}

void add_variants(Registry& registry, Backend backend,
                  std::unique_ptr<Kernels> (*build)(Device&, Ownership)) {
  add_variants(registry, backend,
               {"per-thread", "a matrix a thread",
                [build](Device& device) { return build(device, Ownership::matrix_a_thread); }},
               {tuned_variant, "a row a thread, so that every access is coalesced",
                [build](Device& device) { return build(device, Ownership::row_a_thread); }});
}

}  // namespace runnel::detail::mat4
