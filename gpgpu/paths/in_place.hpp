#pragma once

#include <cstdint>

#include "core/engine.hpp"
#include "runnel/job.hpp"

namespace runnel::detail::apsp {

/// Whether the back end can survey and convert a matrix where it lies, as solve_in_place needs.
[[nodiscard]] bool solves_in_place(Backend backend);

/// shortest_paths_in_place for a whole buffer of `stored` lanes (i32, f32 or f64) on the device of
/// the back end that the engine names. `seconds.compute` covers all of it: the survey of weights
/// and symmetry, narrowing, the solve, the range check and widening.
RunRecord solve_in_place(Engine& engine, Buffer& matrix, ElementType stored,
                         const JobOptions& options);

}  // namespace runnel::detail::apsp
