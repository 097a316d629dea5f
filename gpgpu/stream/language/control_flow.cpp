// Chooses how to write control flow for OpenGL. Drivers get deep nests and long chains wrong, and
// take exponential time over some code. Flat code is up to four times slower on a GPU, so it is
// kept for those cases.
#include <algorithm>
#include <bit>
#include <map>

#include "stream/language/bounds.hpp"
#include "stream/language/translate.hpp"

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

// Mesa's software renderers run several elements side by side, and keep a stack of masks for the
// conditions around a statement. Once it is full they ignore further conditions, without a word.
// NVIDIA's driver also fails on long chains, at times silently. So control flow that might nest
// that deeply is written with flags, which take the stack's place:
//
//   if (a) return 1;      bool on0 = live && a;            if (on0) result = 1;  jump += 3 * on0;
//   else if (b) f();      bool on1 = (live != on0) && b;   if (on1) f();
//   g();                  bool on2 = live && jump == 0;    if (on2) g();

// What rn_jump holds while a jump is under way. Otherwise it is 0.
constexpr int breaking = 1;
constexpr int continuing = 2;
constexpr int returning = 3;

class FlatWriter {
 public:
  FlatWriter(const FlowPlan& plan, Names& names, CodeWriter& writer)
      : plan_(plan), names_(names), out_(writer) {}

  /// `on` names a flag that says whether the list is reached.
  void write(const Statements& list, const std::string& on) {
    out_.write("{");
    std::string live = on;
    bool is_guarded = false;
    const auto guard = [&](bool wanted) {
      if (std::exchange(is_guarded, wanted) == wanted) return;
      out_.write(wanted ? fmt::format("if ({}) {{", live) : "}");
    };
    for (const Statement& statement : list) {
      if (statement.action == Action::declare) {
        guard(false);
        declare(statement);
        if (statement.value == nullptr || statement.value->is_constant) continue;
      }
      guard(statement.action == Action::declare || statement.action == Action::evaluate);
      write(statement, live);
      if (statement.jumps.all() == 0 || &statement == &list.back()) continue;
      guard(false);
      live = flag(fmt::format("{} && rn_jump == 0", on));
    }
    guard(false);
    out_.write("}");
  }

 private:
  std::string flag(const std::string& pattern, const Operands& values = {}) {
    std::string name = fmt::format("rn_on{}", flags_++);
    out_.write(fmt::format("bool {} = {};", name, pattern), values);
    return name;
  }

  void end_jump(int jump) { out_.write(fmt::format("rn_jump *= int(rn_jump != {});", jump)); }

  void declare(const Statement& variable) {
    const std::string declarator = out_.declarator(variable);
    out_.write(variable.token, "");
    if (variable.value == nullptr) {
      out_.write_zeroed(declarator, names_.user(variable.token.text), variable.type);
    } else if (variable.value->is_constant) {
      out_.write(declarator + " = $;", {variable.value});
    } else {
      out_.write(declarator + ";");
    }
  }

  void write(const Statement& statement, const std::string& live) {
    const Token& token = statement.token;
    out_.write(token, "");
    switch (statement.action) {
      case Action::block: write(statement.body, live); break;
      case Action::declare: out_.write(names_.user(token.text) + " = $;", {statement.value}); break;
      case Action::evaluate: out_.write("$;", {statement.value}); break;
      case Action::branch: write_branches(statement, live); break;
      case Action::select: write_cases(statement, live); break;
      case Action::loop: write_loop(statement, live); break;
      case Action::jump:
        if (statement.value != nullptr) {
          out_.write(fmt::format("if ({}) rn_result = $;", live), {statement.value});
        }
        // Under an `if`, this would take Mesa quadratic time.
        out_.write(fmt::format("rn_jump += {} * int({});",
                               token.is("break")      ? breaking
                               : token.is("continue") ? continuing
                                                      : returning,
                               live));
        break;
    }
  }

  void write_branches(const Statement& chain, std::string open) {
    for (const Arm& arm : chain.arms) {
      const std::string taken = arm.test == nullptr ? open : flag(open + " && ($)", {arm.test});
      write(arm.body, taken);
      if (&arm != &chain.arms.back()) open = flag(fmt::format("{} != {}", open, taken));
    }
  }

  /// Finds the number of the case to start at. Each case from there on runs, until one jumps.
  void write_cases(const Statement& choice, const std::string& live) {
    const std::vector<Arm>& arms = choice.arms;
    const std::string key = fmt::format("rn_key{}", flags_++);
    const std::string start = fmt::format("rn_start{}", flags_++);
    out_.write(
        fmt::format("{0} {1} = {2} ? ($) : {0}(0); int {3} = {4};", choice.value->type.name(), key,
                    live, start, std::ranges::find(arms, nullptr, &Arm::test) - arms.begin()),
        {choice.value});
    for (std::size_t which = 0; which < arms.size(); ++which) {
      if (arms[which].test == nullptr) continue;
      out_.write(fmt::format("if ({} == ($)) {} = {};", key, start, which), {arms[which].test});
    }
    std::size_t first = 0;  // A case that ends in a jump is not fallen out of.
    bool may_have_jumped = false;
    for (std::size_t which = 0; which < arms.size(); ++which) {
      const Statements& body = arms[which].body;
      if (body.empty()) continue;
      write(body, flag(fmt::format("{} && uint({} - {}) <= {}u{}", live, start, first,
                                   which - first, may_have_jumped ? " && rn_jump == 0" : "")));
      may_have_jumped |= jumps_of(body).all() > 0;
      if (body.back().action != Action::jump) continue;
      first = which + 1;
      may_have_jumped = false;
    }
    out_.write(fmt::format("if ({}) {{", live));
    end_jump(breaking);
    out_.write("}");
  }

  void write_loop(const Statement& loop, const std::string& live) {
    const Jumps jumps = jumps_of(loop.body);
    const bool leaves = jumps.breaks + jumps.returns > 0;
    const bool is_fenced = plan_.fenced.contains(&loop);
    std::string test = fmt::format("({}{})", leaves ? "rn_jump == 0 && " : "",
                                   loop.value == nullptr ? "$ true" : "($)");
    // A loop cannot be unrolled if the compiler does not know when it ends.
    if (plan_.hinders_unrolling && !unrolls_flat(loop))
      test += fmt::format(" != {}", out_.never_true());
    out_.write(fmt::format("{}if ({}) {{", is_fenced ? "do " : "", live));
    if (loop.token.is("do")) {
      out_.write("do {");
    } else {
      out_.write(fmt::format("while ({}) {{", test), {loop.value});
    }
    write(loop.body, "true");
    if (jumps.continues > 0) end_jump(continuing);
    if (loop.step != nullptr) out_.write(leaves ? "if (rn_jump == 0) $;" : "$;", {loop.step});
    out_.write("}");
    if (loop.token.is("do")) out_.write(fmt::format("while ({});", test), {loop.value});
    if (jumps.breaks > 0) end_jump(breaking);
    out_.write(is_fenced ? fmt::format("}} while {};", out_.never_true()) : "}");
  }

  const FlowPlan& plan_;
  Names& names_;
  CodeWriter& out_;
  int flags_ = 0;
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

void write_flat_body(const Routine& routine, const FlowPlan& plan, Names& names,
                     CodeWriter& writer) {
  const bool has_result = routine.result != Type{};
  writer.write("int rn_jump = 0;");
  if (has_result) {
    writer.write_zeroed(writer.spelling(routine.result) + " rn_result", "rn_result",
                        routine.result);
  }
  FlatWriter(plan, names, writer).write(routine.body, "true");
  if (has_result) writer.write("return rn_result;");
}

}  // namespace runnel::detail::stream
