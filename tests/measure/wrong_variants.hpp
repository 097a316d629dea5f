// Variants that are wrong on purpose, to show that verification and benchmarks can fail.
#pragma once

#include <array>
#include <string_view>

#include "core/registry.hpp"

namespace runnel::detail::measure {

/// Each spoils the tuned cpu kernels in one way.
enum class Flaw { drops_last_tile, transposes_product, writes_nan, throws };

inline constexpr std::array all_flaws = {Flaw::drops_last_tile, Flaw::transposes_product,
                                         Flaw::writes_nan, Flaw::throws};

/// The cpu back end alone, with one variant for the job: a flawed "tuned" in f32.
[[nodiscard]] Registry registry_with(Flaw flaw, std::string_view job = "apsp");

/// Each is a mistake that matchers are known for.
enum class MatchFlaw {
  drops_last_tile,
  rounds_to_float16,
  starts_from_zero,
  prefers_higher_index,
  keeps_first_lists,  ///< A searcher does nothing after its first search.
};

/// The cpu back end alone, with a flawed "tuned" for matching in f32.
[[nodiscard]] Registry registry_with(MatchFlaw flaw);

/// The cpu back end, and a cuda one with no variants, and no device because of `missing_reason`.
[[nodiscard]] Registry registry_without_gpu();
inline constexpr const char* missing_reason = "no driver is installed";

}  // namespace runnel::detail::measure
