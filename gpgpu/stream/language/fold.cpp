// The values of constant integers, which size arrays and label cases.
#include "stream/language/typing.hpp"

#include <algorithm>

namespace runnel::detail::stream {
namespace {

using Folded = std::optional<std::int64_t>;

Folded fold_one(const Expression& operation, std::int64_t a) {
  const Token& symbol = operation.token;
  if (operation.form == Form::construction) {
    return operation.type.scalar == Scalar::boolean ? std::int64_t{a != 0} : a;
  }
  if (symbol.is("+")) return a;
  if (symbol.is("-")) return -a;
  if (symbol.is("~")) return ~a;
  if (symbol.is("!")) return a == 0;
  if (symbol.is("abs")) return a < 0 ? -a : a;
  return std::nullopt;
}

Folded fold_two(const Expression& operation, std::int64_t a, std::int64_t b) {
  const Token& symbol = operation.token;
  if (symbol.is("+")) return a + b;
  if (symbol.is("-")) return a - b;
  if (symbol.is("*")) return static_cast<std::uint32_t>(a) * static_cast<std::uint32_t>(b);
  if (symbol.is("/")) return b == 0 ? -1 : a / b;
  if (symbol.is("%")) return b == 0 ? -1 : a % b;
  if (symbol.is_any({"<<", ">>"}) && b >= 0 && b < 32) return symbol.is("<<") ? a << b : a >> b;
  if (symbol.is_any({"&", "&&"})) return a & b;
  if (symbol.is_any({"|", "||"})) return a | b;
  if (symbol.is("^")) return a ^ b;
  if (symbol.is("==")) return a == b;
  if (symbol.is("!=")) return a != b;
  if (symbol.is("<")) return a < b;
  if (symbol.is(">")) return a > b;
  if (symbol.is("<=")) return a <= b;
  if (symbol.is(">=")) return a >= b;
  if (symbol.is("min")) return std::min(a, b);
  if (symbol.is("max")) return std::max(a, b);
  return std::nullopt;
}

}  // namespace

std::optional<std::uint32_t> fold(const Expression& operation) {
  const Operands& operands = operation.operands;
  const auto is_known = [](const Expression* operand) { return operand->bits.has_value(); };
  if (!operation.is_constant || !std::ranges::all_of(operands, is_known) ||
      !(operation.type.is_integer_scalar() || operation.type == Type{Scalar::boolean})) {
    return std::nullopt;
  }
  Folded value;
  if (operation.form == Form::conditional) {
    std::size_t test = 0;
    while (test + 1 < operands.size() && operands[test]->bits == 0U) test += 2;
    return operands[std::min(test + 1, operands.size() - 1)]->bits;
  }
  if (operands.size() == 1) value = fold_one(operation, folded_value(*operands[0]));
  if (operands.size() == 2) {
    value = fold_two(operation, folded_value(*operands[0]), folded_value(*operands[1]));
  }
  return value ? std::optional(static_cast<std::uint32_t>(*value)) : std::nullopt;
}

std::int64_t folded_value(const Expression& constant) {
  const std::uint32_t bits = constant.bits.value();
  if (constant.type.scalar == Scalar::signed_integer) return static_cast<std::int32_t>(bits);
  return bits;
}

}  // namespace runnel::detail::stream
