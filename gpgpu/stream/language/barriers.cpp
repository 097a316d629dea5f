// Follows a kernel as it would run, knowing of each variable only whether it may vary among the
// threads of a group. Inputs, a thread's place and the result of an atomic do. So does whatever is
// computed from them, or assigned where only some threads go.
#include "stream/language/barriers.hpp"

#include <map>

namespace runnel::detail::stream {
namespace {

/// For each variable of a routine, and then each temporary.
using Varying = std::vector<bool>;

void merge(Varying& into, const Varying& more) {
  for (std::size_t which = 0; which < more.size(); ++which)
    into[which] = into[which] || more[which];
}

/// The lines of the conditions on which some threads have jumped ahead, or 0.
struct Departures {
  int by_break = 0;
  int by_continue = 0;
  int by_return = 0;
};

/// One call of a routine.
class BarrierWalk {
 public:
  /// `fork` is the line of a condition that only some threads met on their way here, or 0.
  BarrierWalk(const Routine& routine, std::span<const int> group, int fork)
      : routine_(routine),
        group_(group),
        varying_(routine.variables + routine.temporaries.size()),
        fork_(fork) {}

  void walk_kernel() {
    for (std::size_t which = 0; which < routine_.parameters.size(); ++which) {
      varying_[which] = routine_.parameters[which].qualifier.is("in");
    }
    walk(routine_.body);
  }

 private:
  [[nodiscard]] int fork() const {
    return std::max({fork_, gone_.by_break, gone_.by_continue, gone_.by_return});
  }

  /// From here on, only some threads run if the test varies.
  bool fork_on(const Expression* test) {
    const bool forks = varies(test);
    if (forks && fork_ == 0) fork_ = test->token.line;
    return forks;
  }

  [[nodiscard]] std::size_t place_of(const Expression& variable) const {
    return variable.number + (variable.form == Form::temporary ? routine_.variables : 0);
  }

  void assign(const Expression& target, bool value_varies) {
    const Expression& root = target.root();
    if (root.form != Form::variable && root.form != Form::temporary) return;
    varying_[place_of(root)] = value_varies || fork() != 0;
  }

  bool varies(const Expression* node) {
    if (node == nullptr || node->is_constant) return false;
    if (node->form == Form::variable || node->form == Form::temporary) {
      return varying_[place_of(*node)];
    }
    if (node->form == Form::call) return call_varies(*node);
    if (node->form == Form::conditional ||
        (node->form == Form::binary && node->token.is_any({"&&", "||"}))) {
      return choice_varies(*node);
    }
    if (node->form == Form::builtin && node->token.is("barrier") && fork() != 0) {
      refuse(node->token,
             "not all threads of a group reach this barrier: the condition on line {} differs "
             "among them",
             fork());
    }
    bool any = node->form == Form::atomic || names_a_thread(*node);
    for (const Expression* const& operand : node->operands) {
      const bool is_replaced = node->form == Form::assignment && node->token.is("=") &&
                               &operand == node->operands.data() && operand->operands.empty();
      if (!is_replaced) any = varies(operand) || (any && node->form != Form::sequence);
    }
    for (std::size_t which = 0; which < node->operands.size(); ++which) {
      if (node->writes_operand(which)) assign(*node->operands[which], any);
    }
    return any;
  }

  [[nodiscard]] bool names_a_thread(const Expression& node) const {
    if (node.form != Form::position || !node.token.is_any({"index", "local_index"})) return false;
    const std::optional<std::uint32_t> axis = node.operands[0]->bits;
    return !axis || (*axis < group_.size() && group_[*axis] > 1);
  }

  bool choice_varies(const Expression& node) {
    const int outer = fork_;
    bool any = false;
    for (std::size_t which = 0; which < node.operands.size(); ++which) {
      const Varying before = node.writes == 0 ? Varying() : varying_;
      any |= which % 2 == 0 ? fork_on(node.operands[which]) : varies(node.operands[which]);
      merge(varying_, before);
    }
    fork_ = outer;
    return any;
  }

  bool call_varies(const Expression& call) {
    BarrierWalk inner(*call.callee, group_, fork());
    for (std::size_t which = 0; which < call.operands.size(); ++which) {
      inner.varying_[which] = varies(call.operands[which]);
    }
    const Varying given = inner.varying_;
    inner.walk(call.callee->body);
    merge(inner.varying_, inner.at_jumps_);
    for (std::size_t which = 0; which < call.operands.size(); ++which) {
      if (!call.writes_operand(which)) continue;
      const Expression& target = *call.operands[which];
      assign(target, inner.varying_[which] || (given[which] && !target.operands.empty()));
    }
    return inner.result_varies_;
  }

  void walk(const Statements& list) {
    for (const Statement& statement : list) {
      const int outer = fork_;
      switch (statement.action) {
        case Action::block: walk(statement.body); break;
        case Action::declare: varying_[statement.number] = varies(statement.value); break;
        case Action::evaluate: varies(statement.value); break;
        case Action::branch:
        case Action::select: walk_arms(statement); break;
        case Action::loop: walk_loop(statement); break;
        case Action::jump: jump(statement); break;
      }
      fork_ = outer;
    }
  }

  void jump(const Statement& statement) {
    const Token& word = statement.token;
    if (word.is("return")) result_varies_ |= varies(statement.value) || fork() != 0;
    (word.is("break")    ? gone_.by_break
     : word.is("return") ? gone_.by_return
                         : gone_.by_continue) = fork();
    at_jumps_.resize(varying_.size());
    merge(at_jumps_, varying_);
  }

  void walk_arms(const Statement& choice) {
    const int outer_break = gone_.by_break;
    fork_on(choice.value);
    Varying after(varying_.size());
    for (const Arm& arm : choice.arms) {
      fork_on(arm.test);
      const Varying before = varying_;
      walk(arm.body);
      merge(after, varying_);
      // A case may be fallen into, and a branch may not.
      if (choice.action == Action::select) {
        merge(varying_, before);
      } else {
        varying_ = before;
      }
    }
    if (choice.action == Action::branch && choice.arms.back().test == nullptr) varying_ = after;
    merge(varying_, after);
    if (choice.action == Action::select) gone_.by_break = outer_break;
  }

  /// Until another turn would change nothing. What was learnt is kept for the next visit, or loops
  /// inside each other would take exponential time.
  void walk_loop(const Statement& loop) {
    const Departures outer = gone_;
    const Varying outer_jumps = std::exchange(at_jumps_, {});
    merge(varying_, after_loop_[&loop]);
    for (bool is_settled = false; !is_settled;) {
      const Varying before = varying_;
      const bool had_forked = fork() != 0;
      fork_on(loop.value);
      walk(loop.body);
      merge(varying_, at_jumps_);
      gone_.by_continue = outer.by_continue;
      varies(loop.step);
      merge(varying_, before);
      is_settled = varying_ == before && had_forked == (fork() != 0);
    }
    after_loop_[&loop] = varying_;
    gone_.by_break = outer.by_break;
    at_jumps_.resize(varying_.size());
    merge(at_jumps_, outer_jumps);
  }

  const Routine& routine_;
  std::span<const int> group_;
  Varying varying_;
  Varying at_jumps_;
  std::map<const Statement*, Varying> after_loop_;
  int fork_;
  Departures gone_;
  bool result_varies_ = false;
};

}  // namespace

void check_barriers(const Routine& kernel) {
  BarrierWalk(kernel, kernel.group, 0).walk_kernel();
}

}  // namespace runnel::detail::stream
