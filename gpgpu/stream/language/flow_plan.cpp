#include "stream/language/flow_plan.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "stream/language/bounds.hpp"

namespace runnel::detail::stream {
namespace {

/// Mesa unrolls up to 32 iterations, if they come to about this many operations.
constexpr std::int64_t most_unrolled_trips = 33;
constexpr std::int64_t most_unrolled_operations = 1500;
/// With Mesa 22.3, 16 loops in a row compile in half a second, and 32 not in a minute.
constexpr int most_loops_unfenced = 12;
/// NVIDIA's driver 580 takes nearly twice as long for each: a second for 16, and over eight for 24.
constexpr int most_nested_early_returners = 12;

/// Some code, with its helpers inlined.
struct Measure {
  int nesting = 0;          ///< At most this many conditions and loops enclose an operation.
  int loops = 0;            ///< That stay loops.
  int early_returners = 0;  ///< Functions with several returns, each called by the last.
  std::int64_t operations = 0;

  void add(const Measure& part, int around = 0) {
    nesting = std::max(nesting, around + part.nesting);
    loops += part.loops;
    early_returners = std::max(early_returners, part.early_returners);
    operations += part.operations;
  }
};

// Mesa nests more than the text shows. What follows a `return`, a `break` or a `continue` can move
// into an `else`. A switch is a loop of one iteration. Unrolling a loop that can end early puts
// each iteration inside the last.
class FlowGauge {
 public:
  FlowGauge(bool flat, bool counts_unrolling) : flat_(flat), counts_unrolling_(counts_unrolling) {}

  Measure of(const Routine& routine) {
    if (const auto found = known_.find(&routine); found != known_.end()) return found->second;
    Measure whole = of(routine.body);
    if (jumps_of(routine.body).returns > 1) ++whole.early_returners;
    return known_[&routine] = whole;
  }

  std::set<const Statement*> lasting_loops;

 private:
  Measure of(const Expression* node) {
    if (node == nullptr || node->is_constant) return {};
    Measure whole = node->form == Form::call ? of(*node->callee) : Measure{};
    ++whole.operations;
    for (int which = 0; const Expression* operand : node->operands) {
      int around = 0;
      if (node->form == Form::conditional) around = flat_ ? std::min(which, 1) : (which + 1) / 2;
      if (node->form == Form::binary && node->token.is_any({"&&", "||"})) around = which;
      whole.add(of(operand), around);
      ++which;
    }
    // An index that varies can become a binary search.
    if (node->form == Form::index && !node->operands[1]->is_constant) {
      const auto length = static_cast<unsigned>(node->operands[0]->type.length);
      whole.add({}, static_cast<int>(std::bit_width(length)));
    }
    return whole;
  }

  Measure of(const Statements& list) {
    Measure whole;
    int jumps = 0;
    for (const Statement& statement : list) {
      whole.add(of(statement), jumps);
      if (!flat_) jumps += statement.jumps.all();
    }
    return whole;
  }

  Measure of(const Statement& statement) {
    const int guard = flat_ ? 1 : 0;
    Measure whole = of(statement.body);
    whole.add(of(statement.value), guard);
    whole.add(of(statement.step), guard);
    int before = 0;
    for (const Arm& arm : statement.arms) {
      if (!flat_ && statement.action == Action::branch && arm.test != nullptr) ++before;
      whole.add(of(arm.test), before + guard);
      whole.add(of(arm.body), before);
      if (!flat_ && statement.action == Action::select) before += jumps_of(arm.body).all();
    }
    if (!flat_ && statement.action == Action::select) {
      whole.nesting += 2;
      ++whole.loops;
    }
    if (statement.action == Action::loop) repeat(statement, whole);
    return whole;
  }

  void repeat(const Statement& loop, Measure& body) {
    const std::int64_t trips = loop.trips.value_or(most_unrolled_trips + 1);
    body.nesting += flat_ ? 2 : 1;
    if (counts_unrolling_ && !unrolls_flat(loop)) {
      body.nesting += static_cast<int>(std::min(trips, most_unrolled_trips));
    }
    if (unrolls_flat(loop) && trips <= most_unrolled_trips && body.loops == 0 &&
        trips * body.operations <= most_unrolled_operations) {
      body.operations *= trips;
    } else {
      ++body.loops;
      lasting_loops.insert(&loop);
    }
  }

  bool flat_;
  bool counts_unrolling_;
  std::map<const Routine*, Measure> known_;
};

}  // namespace

FlowPlan plan_flow(const Routine& kernel, const FlowLimits& limits) {
  const int most_nested = limits.most_nested;
  const Measure plain = FlowGauge(false, limits.is_software).of(kernel);
  if (!limits.is_software) {
    return {.is_flat =
                plain.nesting > most_nested || plain.early_returners > most_nested_early_returners};
  }
  if (plain.operations > most_software_operations) {
    refuse(kernel.name,
           "this kernel comes to {} operations, and a software renderer allows {}: use loops, or "
           "several kernels",
           plain.operations, most_software_operations);
  }
  if (plain.nesting <= most_nested && plain.loops <= most_loops_unfenced) return {};

  FlowGauge gauge(true, false);
  const Measure flat = gauge.of(kernel);
  if (flat.nesting > most_nested) {
    refuse(kernel.name,
           "calls, loops and conditional operators nest {} deep here, and this software renderer "
           "allows {}",
           flat.nesting, most_nested);
  }
  if (flat.loops > most_software_loops) {
    refuse(kernel.name,
           "this kernel has {} loops, counting a helper's at each call, and a software renderer "
           "allows {}",
           flat.loops, most_software_loops);
  }
  if (flat.loops <= most_loops_unfenced) gauge.lasting_loops.clear();
  return {.is_flat = true, .hinders_unrolling = true, .fenced = std::move(gauge.lasting_loops)};
}

bool unrolls_flat(const Statement& loop) {
  const Jumps jumps = jumps_of(loop.body);
  return loop.trips && jumps.breaks + jumps.returns == 0;
}

}  // namespace runnel::detail::stream
