// GLSL and C++ leave compilers to choose the order of most operands. Ours go from left to right.
#include "stream/language/typing.hpp"

namespace runnel::detail::stream {
namespace {

bool has_its_own_order(const Expression& node) {
  return node.form == Form::conditional || node.form == Form::sequence ||
         (node.form == Form::binary && node.token.is_any({"&&", "||"}));
}

/// Whether one operand changes what another uses.
bool operands_clash(const Expression& node) {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  for (const Expression* operand : node.operands) {
    if (((operand->writes & reads) | (operand->reads & writes)) != 0) return true;
    reads |= operand->reads;
    writes |= operand->writes;
  }
  return false;
}

/// Whether it matters in which order `out` arguments are copied back.
bool results_clash(const Expression& node) {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  for (std::size_t which = 0; which < node.operands.size(); ++which) {
    if (!node.writes_operand(which)) continue;
    const Expression& target = *node.operands[which];
    if (((target.target_bits() & reads) | (target.reads & writes)) != 0) return true;
    reads |= target.reads;
    writes |= target.target_bits();
  }
  return false;
}

/// Whether it changes something that C++ has no reference to, or must not see change meanwhile.
bool writes_indirectly(const Expression& node) {
  for (std::size_t which = 0; which < node.operands.size(); ++which) {
    if (!node.writes_operand(which) || node.form == Form::atomic) continue;
    const Expression& target = *node.operands[which];
    if (target.is_swizzle() || target.form == Form::scatter) return true;
    if (target.root().form == Form::shared && node.form == Form::call) return true;
  }
  return false;
}

class Sequencer {
 public:
  Sequencer(Module& module, Routine& routine) : module_(module), routine_(routine) {}

  const Expression* value(const Expression* original) {
    if (original->writes == 0) return original;
    Operands steps;
    if (original->form == Form::member || original->form == Form::index) {
      const Expression* part = pinned(original, steps);
      return sequence(std::move(steps), part);
    }
    Expression node = *original;
    const bool is_indirect = writes_indirectly(node);
    const bool copies_back = results_clash(node) || (is_indirect && node.form != Form::assignment);
    const bool clashes = copies_back || (!has_its_own_order(node) && operands_clash(node));
    for (std::size_t which = 0; which < node.operands.size(); ++which) {
      const Expression*& operand = node.operands[which];
      if (!node.writes_operand(which)) {
        operand = clashes ? saved(value(operand), steps) : value(operand);
      } else if (clashes || operand->writes != 0) {
        operand = pinned(operand, steps);
      }
    }
    if (copies_back) return call_on_copies(std::move(node), std::move(steps));
    if (is_indirect && !node.token.is("=")) {
      node.form = Form::binary;
      node.token.text.pop_back();
      const Expression* const target = node.operands[0];
      return sequence(std::move(steps), assign(target, keep(std::move(node))));
    }
    return sequence(std::move(steps), keep(std::move(node)));
  }

 private:
  const Expression* keep(Expression node) {
    return &module_.expressions.emplace_back(std::move(node));
  }

  const Expression* assign(const Expression* target, const Expression* source) {
    const Token symbol{TokenKind::symbol, "=", source->token.line};
    return keep({Form::assignment, symbol, target->type, {target, source}});
  }

  const Expression* sequence(Operands steps, const Expression* last) {
    if (steps.empty()) return last;
    steps.push_back(last);
    return keep({Form::sequence, last->token, last->type, std::move(steps)});
  }

  const Expression* saved(const Expression* source, Operands& steps) {
    if (source->is_constant || source->form == Form::array) return source;
    const Expression* temporary = keep({.form = Form::temporary,
                                        .token = source->token,
                                        .type = source->type,
                                        .number = static_cast<int>(routine_.temporaries.size())});
    routine_.temporaries.push_back(source->type);
    routine_.needs.words += source->type.words();
    steps.push_back(assign(temporary, source));
    return temporary;
  }

  /// The same part of the same variable, with its indices computed beforehand.
  const Expression* pinned(const Expression* part, Operands& steps) {
    if (part->form == Form::variable) return part;
    const bool has_whole = part->form == Form::member || part->form == Form::index;
    if (!has_whole && part->form != Form::shared && part->form != Form::scatter) {
      return saved(value(part), steps);
    }
    Expression node = *part;
    for (const Expression*& operand : node.operands) {
      const bool is_whole = has_whole && &operand == node.operands.data();
      operand = is_whole ? pinned(operand, steps) : saved(value(operand), steps);
    }
    return keep(std::move(node));
  }

  const Expression* call_on_copies(Expression call, Operands steps) {
    Operands after;
    for (std::size_t which = 0; which < call.operands.size(); ++which) {
      if (!call.writes_operand(which)) continue;
      const Expression* target = call.operands[which];
      call.operands[which] = saved(target, steps);
      after.push_back(assign(target, call.operands[which]));
    }
    const Expression* result = keep(std::move(call));
    if (result->type == Type{}) {
      steps.push_back(result);
    } else {
      after.push_back(saved(result, steps));
    }
    steps.insert(steps.end(), after.begin(), after.end() - 1);
    return sequence(std::move(steps), after.back());
  }

  Module& module_;
  Routine& routine_;
};

}  // namespace

const Expression* in_order(const Expression* expression, Module& module, Routine& routine) {
  return Sequencer(module, routine).value(expression);
}

}  // namespace runnel::detail::stream
