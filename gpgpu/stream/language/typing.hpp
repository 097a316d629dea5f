// Makes the nodes of expressions, by GLSL 4.30's rules for types. Each conversion becomes a node,
// because GLSL 3.30 and C++ would choose others. Operands of the wrong size, which every compiler
// refuses, are left to the compilers.
#pragma once

#include <span>

#include "stream/language/syntax.hpp"
#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {

/// Each function throws Refusal.
class Typing {
 public:
  using Node = const Expression*;

  explicit Typing(Module& module) : module_(module) {}

  [[nodiscard]] const Module& module() const { return module_; }
  /// Those of the routine, or with none, of the file's constants.
  [[nodiscard]] Needs& needs(Routine* routine) const {
    return routine != nullptr ? routine->needs : module_.needs;
  }

  /// Stores a node that has its type, and works out the rest from its operands.
  Node add(Expression node);

  Node literal(const Token& token);
  Node unary(Form form, const Token& symbol, Node operand);
  Node binary(const Token& symbol, Node left, Node right);
  Node assignment(const Token& symbol, Node target, Node value);
  Node conditional(const Token& symbol, Operands operands);
  Node member(Node whole, const Token& name);
  Node length(Node whole, const Token& name);
  Node index(Node whole, const Token& bracket, Node place);
  Node construction(const Token& name, const Type& type, Operands arguments);
  Node builtin(const Token& name, Operands arguments);
  Node later_builtin(const Token& name, const LaterFunction& function, Operands arguments);
  Node atomic(const Token& name, Operands arguments);
  /// A helper's body may be still to come, so the caller says whether it might use shared memory.
  Node call(const Token& name, std::span<const Routine* const> overloads, Operands arguments,
            bool might_share);

  /// The value as a variable of that type would hold it.
  Node stored(Node value, const Type& type);
  /// Checks an index, or an axis.
  static Node subscript(Node place);

 private:
  Node converted(Node value, Scalar scalar);
  /// Converts the numbers among the operands to the widest kind there, and at least to `least`.
  Scalar unify(Operands& operands, Scalar least = Scalar::none);

  Module& module_;
};

/// The bits of an operation on integers and bools whose own bits are known, if it is defined.
[[nodiscard]] std::optional<std::uint32_t> fold(const Expression& operation);

/// The number that known bits stand for in their expression's type.
[[nodiscard]] std::int64_t folded_value(const Expression& constant);

/// Where the order could matter, spells it out with temporaries of the routine: `i++ * i` becomes
/// `(t0 = i++, t1 = i, t0 * t1)`. What is assigned to has no side effects left in its indices.
/// A swizzle or an element of a scatter array is left as the target only of `=` and of atomics.
[[nodiscard]] const Expression* in_order(const Expression* expression, Module& module,
                                         Routine& routine);

}  // namespace runnel::detail::stream
