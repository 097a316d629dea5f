// Writes a module as GLSL or as C++.
#pragma once

#include <set>

#include "stream/language/code_writer.hpp"
#include "stream/language/kernel_file.hpp"
#include "stream/language/syntax.hpp"

namespace runnel::detail::stream {

/// By default, everything is written as the user wrote it.
struct FlowPlan {
  bool is_flat = false;            ///< See control_flow.cpp.
  bool hinders_unrolling = false;  ///< Of loops whose iterations would nest.
  /// Loops to put inside another, of one iteration. llvmpipe counts all iterations in one variable,
  /// and LLVM's analysis of it doubles in cost with each loop that follows another directly.
  std::set<const Statement*> fenced;
};

/// Throws Refusal if no plan would do.
[[nodiscard]] FlowPlan plan_flow(const Routine& kernel, const FlowLimits& limits);

/// Whether a loop is one that a compiler can unroll without nesting its iterations.
[[nodiscard]] bool unrolls_flat(const Statement& loop);

[[nodiscard]] Translation translate_kernel(const Module& module, const Routine& kernel,
                                           const Needs& needs, Names& names, Dialect dialect,
                                           const FlowPlan& flow);

/// The statements of a function, in GLSL, up to and including its `return`.
void write_flat_body(const Routine& routine, const FlowPlan& plan, Names& names,
                     CodeWriter& writer);

}  // namespace runnel::detail::stream
