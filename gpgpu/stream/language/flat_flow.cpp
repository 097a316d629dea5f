#include "stream/language/flat_flow.hpp"

#include <algorithm>

#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

// What rn_jump holds while a jump is under way. Otherwise it is 0.
constexpr int breaking = 1;
constexpr int continuing = 2;
constexpr int returning = 3;

class FlatWriter {
 public:
  FlatWriter(const FlowPlan& plan, CodeWriter& writer) : plan_(plan), out_(writer) {}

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
    std::string name = fmt::format("rn_on{}", names_++);
    out_.write(fmt::format("bool {} = {};", name, pattern), values);
    return name;
  }

  void end_jump(int jump) { out_.write(fmt::format("rn_jump *= int(rn_jump != {});", jump)); }

  void declare(const Statement& variable) {
    const std::string name = translated_name(variable.token.text);
    const std::string type = out_.spelling(variable.type);
    if (variable.value == nullptr) {
      out_.write_zeroed(variable.token, name, variable.type);
    } else if (variable.value->is_constant) {
      out_.write(variable.token, variable.is_constant ? "const" : "");
      out_.write(fmt::format("{} {} = $;", type, name), {variable.value});
    } else {
      out_.write(variable.token, fmt::format("{} {};", type, name));
    }
  }

  void write(const Statement& statement, const std::string& live) {
    const Token& token = statement.token;
    out_.write(token, "");
    switch (statement.action) {
      case Action::block: write(statement.body, live); break;
      case Action::declare:
        out_.write(translated_name(token.text) + " = $;", {statement.value});
        break;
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
    const std::string key = fmt::format("rn_key{}", names_++);
    const std::string start = fmt::format("rn_start{}", names_++);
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
    if (plan_.hinders_unrolling && !unrolls_flat(loop)) test += fmt::format(" != {}", never_true);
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
    out_.write(is_fenced ? fmt::format("}} while {};", never_true) : "}");
  }

  const FlowPlan& plan_;
  CodeWriter& out_;
  int names_ = 0;
};

}  // namespace

void write_flat_body(const Routine& routine, const FlowPlan& plan, CodeWriter& writer) {
  const bool has_result = routine.result != Type{};
  writer.write("int rn_jump = 0;");
  if (has_result) writer.write_zeroed(routine.name, "rn_result", routine.result);
  FlatWriter(plan, writer).write(routine.body, "true");
  if (has_result) writer.write("return rn_result;");
}

}  // namespace runnel::detail::stream
