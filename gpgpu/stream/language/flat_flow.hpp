// Mesa's software renderers run several elements side by side, and keep a stack of masks for the
// conditions around a statement. Once it is full they ignore further conditions, without a word.
// NVIDIA's driver also fails on long chains, at times silently. So control flow that might nest
// that deeply is written with flags, which take the stack's place:
//
//   if (a) return 1;      bool on0 = live && a;            if (on0) result = 1;  jump += 3 * on0;
//   else if (b) f();      bool on1 = (live != on0) && b;   if (on1) f();
//   g();                  bool on2 = live && jump == 0;    if (on2) g();
#pragma once

#include "stream/language/code_writer.hpp"
#include "stream/language/flow_plan.hpp"

namespace runnel::detail::stream {

/// The statements of a function, in GLSL, up to and including its `return`.
void write_flat_body(const Routine& routine, const FlowPlan& plan, CodeWriter& writer);

}  // namespace runnel::detail::stream
