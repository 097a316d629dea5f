#include "stream/language/syntax.hpp"

#include <array>
#include <functional>
#include <map>
#include <numeric>

#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

constexpr std::array<std::string_view, 5> scalar_names{"void", "bool", "int", "uint", "float"};
constexpr std::array<std::string_view, 5> vector_names{"", "bvec", "ivec", "uvec", "vec"};

}  // namespace

Type Type::builtin(std::string_view name) {
  for (std::size_t kind = 1; kind < scalar_names.size(); ++kind) {
    const auto scalar = static_cast<Scalar>(kind);
    if (name == scalar_names[kind]) return {scalar};
    if (name.starts_with(vector_names[kind])) return {scalar, name.back() - '0'};
  }
  return name.starts_with("mat") ? Type{Scalar::floating, name.back() - '0', true} : Type{};
}

Type Type::element() const {
  if (length > 0) return {scalar, size, is_matrix, structure};
  return {scalar, is_matrix ? size : 1};
}

std::int64_t Type::words() const {
  if (length > 0) return length * element().words();
  return structure != nullptr ? structure->words : size * (is_matrix ? size : 1);
}

std::string Type::name() const {
  if (length > 0) return fmt::format("{}[{}]", element().name(), length);
  if (structure != nullptr) return structure->name.text;
  const auto kind = static_cast<std::size_t>(scalar);
  if (size == 1) return std::string(scalar_names[kind]);
  return fmt::format("{}{}", is_matrix ? "mat" : vector_names[kind], size);
}

bool Expression::writes_operand(std::size_t which) const {
  switch (form) {
    case Form::prefix:
    case Form::postfix: return token.is_any({"++", "--"});
    case Form::assignment:
    case Form::atomic: return which == 0;
    case Form::builtin: {
      const LaterFunction* const later = find_later_function(token.text);
      return later != nullptr ? later->parameters[which] == 'o' : token.is("modf") && which == 1;
    }
    case Form::call:
      return callee->parameters[which].is_written() && callee->parameters[which].rank == 0;
    default: return false;
  }
}

const Expression& Expression::root() const {
  return form == Form::member || form == Form::index ? operands[0]->root() : *this;
}

std::uint64_t Expression::target_bits() const {
  return root().form == Form::variable ? root().reads : memory_bit;
}

bool Expression::is_swizzle() const {
  return form == Form::member && operands[0]->type.structure == nullptr && type.size > 1;
}

bool Expression::divides(Scalar kind) const {
  return (form == Form::binary || form == Form::assignment) &&
         token.is_any({"/", "%", "/=", "%="}) && type.is_number() && type.scalar == kind;
}

std::int64_t SharedVariable::count() const {
  return std::reduce(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies());
}

int precedence(const Token& symbol) {
  static const std::map<std::string_view, int> levels{
      {"||", 1}, {"^^", 2}, {"&&", 3}, {"|", 4},  {"^", 5},  {"&", 6},  {"==", 7},
      {"!=", 7}, {"<", 8},  {">", 8},  {"<=", 8}, {">=", 8}, {"<<", 9}, {">>", 9},
      {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};
  const auto found = levels.find(symbol.text);
  return found == levels.end() ? 0 : found->second;
}

Jumps jumps_of(const Statements& statements) {
  Jumps sum;
  for (const Statement& statement : statements) sum.add(statement.jumps);
  return sum;
}

}  // namespace runnel::detail::stream
