#include "core/registry.hpp"

#include <algorithm>

namespace runnel::detail {

bool Variant::answers_to(std::string_view wanted) const {
  return wanted == tuned_variant ? is_tuned() : wanted == name;
}

bool Variant::supports(ElementType type) const {
  return std::ranges::find(types, type) != types.end();
}

const Variant* Registry::find(std::string_view job, Backend backend, std::string_view name) const {
  const auto found = std::ranges::find_if(variants, [&](const Variant& variant) {
    return variant.job == job && variant.backend == backend && variant.answers_to(name);
  });
  return found == variants.end() ? nullptr : &*found;
}

}  // namespace runnel::detail
