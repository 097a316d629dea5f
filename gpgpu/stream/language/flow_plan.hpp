// Chooses how to write control flow for OpenGL. Drivers get deep nests and long chains wrong, and
// take exponential time over some code. Flat code is up to four times slower on a GPU, so it is
// kept for those cases.
#pragma once

#include <set>

#include "stream/language/kernel_file.hpp"
#include "stream/language/syntax.hpp"

namespace runnel::detail::stream {

/// By default, everything is written as the user wrote it.
struct FlowPlan {
  bool is_flat = false;            ///< See flat_flow.hpp.
  bool hinders_unrolling = false;  ///< Of loops whose iterations would nest.
  /// Loops to put inside another, of one iteration. llvmpipe counts all iterations in one variable,
  /// and LLVM's analysis of it doubles in cost with each loop that follows another directly.
  std::set<const Statement*> fenced;
};

/// Throws Refusal if no plan would do.
[[nodiscard]] FlowPlan plan_flow(const Routine& kernel, const FlowLimits& limits);

/// Whether a loop is one that a compiler can unroll without nesting its iterations.
[[nodiscard]] bool unrolls_flat(const Statement& loop);

}  // namespace runnel::detail::stream
