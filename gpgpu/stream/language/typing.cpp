#include "stream/language/typing.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "stream/language/bounds.hpp"
#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

using Node = Typing::Node;

constexpr Type bool_type{Scalar::boolean};
constexpr std::uint32_t sign_bit = 1U << 31;

// A literal from 2^31 up with no suffix is a negative int in GLSL. That does no harm where only its
// bits matter: in a uint, in a mask, or in a product that overflows anyway.

[[noreturn]] void refuse_wrapped(const Token& literal) {
  refuse(literal, "{0} is too large for an int, and would count as {1}: write {0}u{2}",
         literal.text, static_cast<std::int32_t>(*integer_value(literal.text)),
         literal.text.starts_with('0') ? "" : fmt::format(" or {}.0", literal.text));
}

/// Where the size or the sign of a value matters.
void require_true_value(Node value) {
  if (value->wrapped != nullptr && value->is_constant) refuse_wrapped(*value->wrapped);
}

/// Where an int is kept or matched, a hexadecimal or octal literal is a pattern of bits.
void require_value_or_pattern(Node value) {
  if (value->wrapped != nullptr && !value->wrapped->text.starts_with('0')) {
    require_true_value(value);
  }
}

const Token* wrapped_among(const Operands& operands) {
  const auto found =
      std::ranges::find_if(operands, [](Node operand) { return operand->wrapped != nullptr; });
  return found == operands.end() ? nullptr : (*found)->wrapped;
}

void check_target(Node whole_target) {
  Node target = whole_target;
  for (; target->form == Form::member || target->form == Form::index;
       target = target->operands[0]) {
    if (!target->is_swizzle()) continue;
    const Token& letters = target->token;
    if (std::set(letters.text.begin(), letters.text.end()).size() < letters.text.size()) {
      refuse(letters, "the swizzle '.{}' repeats a component, so it is read-only", letters.text);
    }
    if (target != whole_target) {
      refuse(letters, "the swizzle '.{}' cannot be assigned through an index", letters.text);
    }
  }
  const Token& name = target->token;
  if (target->form == Form::gather) refuse(name, "the gather array '{}' is read-only", name.text);
  if (target->form == Form::scatter && target != whole_target) {
    refuse(name, "an element of the scatter array '{}' is written whole, not in parts", name.text);
  }
  if (target->form == Form::scatter || target->form == Form::shared) return;
  if (target->form != Form::variable) refuse(name, "only a variable can be assigned");
  if (target->is_constant) refuse(name, "the constant '{}' is read-only", name.text);
}

/// Such as "vec2", "float[][]" or "out int[]".
std::string argument_type(Node argument) {
  std::string name = argument->type.name();
  if (argument->form != Form::array) return name;
  for (int axis = 0; axis < argument->array->rank; ++axis) name += "[]";
  return argument->array->is_written() ? "out " + name : name;
}

bool widens(const Type& from, const Type& to) {
  return from.is_number() && from.scalar < to.scalar && from.with(to.scalar) == to;
}

/// A vector wins over a scalar, and over a matrix that multiplies it.
Type widest_type(const Operands& operands) {
  const auto rank = [](Node operand) {
    return operand->type.size == 1 ? 0 : operand->type.is_matrix ? 1 : 2;
  };
  return std::ranges::max(operands, {}, rank)->type;
}

/// What each argument costs to convert, if all of them can be.
std::optional<std::vector<int>> conversions_for(const Routine& callee, const Operands& arguments) {
  if (callee.parameters.size() != arguments.size()) return std::nullopt;
  std::vector<int> costs;
  for (const RoutineParameter& parameter : callee.parameters) {
    const Node argument = arguments[costs.size()];
    const Type& given = argument->type;
    const bool exact = given == parameter.type;
    const RoutineParameter* const array = argument->form == Form::array ? argument->array : nullptr;
    if (parameter.rank != (array == nullptr ? 0 : array->rank)) return std::nullopt;
    if (array != nullptr && (!exact || array->is_written() != parameter.is_written())) {
      return std::nullopt;
    }
    if (!exact && (parameter.is_written() || !widens(given, parameter.type))) return std::nullopt;
    // An int goes to a float sooner than to a uint, which GLSL 3.30 would not consider.
    costs.push_back(exact ? 0 : parameter.type.scalar == Scalar::floating ? 1 : 2);
  }
  return costs;
}

/// The overload that suits each argument at least as well as any other does.
const Routine& choose_overload(const Token& name, std::span<const Routine* const> overloads,
                               const Operands& arguments) {
  std::vector<std::pair<std::vector<int>, const Routine*>> fitting;
  for (const Routine* overload : overloads) {
    if (auto costs = conversions_for(*overload, arguments)) fitting.emplace_back(*costs, overload);
  }
  const auto best = std::ranges::min_element(fitting);
  const auto is_beaten = [&](const auto& other) {
    return &other == &*best || (other.first != best->first &&
                                std::ranges::equal(best->first, other.first, std::less_equal{}));
  };
  if (!fitting.empty() && std::ranges::all_of(fitting, is_beaten)) return *best->second;

  std::vector<std::string> types;
  for (const Node argument : arguments) types.push_back(argument_type(argument));
  refuse(name, "{} '{}' takes ({})", fitting.empty() ? "no function" : "more than one function",
         name.text, fmt::join(types, ", "));
}

}  // namespace

Node Typing::add(Expression node) {
  if (!node.operands.empty()) {
    node.is_constant =
        node.form != Form::call && node.form != Form::sequence && node.form < Form::gather;
  }
  for (std::size_t which = 0; which < node.operands.size(); ++which) {
    const Node operand = node.operands[which];
    if (node.writes_operand(which)) {
      check_target(operand);
      node.writes |= operand->target_bits();
    }
    node.is_constant &= operand->is_constant;
    node.reads |= operand->reads;
    node.writes |= operand->writes;
    // A conversion is not one of the user's operators.
    node.depth = std::max(node.depth, operand->depth + (node.form == Form::construction ? 0 : 1));
    node.operations += operand->operations;
  }
  if (!node.operands.empty()) node.bits = fold(node);
  if (node.bits) node.operations = 1;
  // These are written out as formulas that repeat their operands.
  if (node.divides(Scalar::signed_integer) && node.is_constant && !node.bits) node.operations *= 5;

  if (node.depth > longest_chain) {
    refuse(node.token, "this expression chains more than {} operators: split it into statements",
           longest_chain);
  }
  if (node.operations > most_file_operations) {
    refuse(node.token, "this expression has more than {} operations", most_file_operations);
  }
  return &module_.expressions.emplace_back(std::move(node));
}

Node Typing::literal(const Token& token) {
  Expression& node = module_.expressions.emplace_back(
      Expression{.token = token, .type = {Scalar::floating}, .is_constant = true});
  if (token.kind == TokenKind::keyword) {
    node.type = bool_type;
    node.bits = token.is("true") ? 1 : 0;
  } else if (token.kind == TokenKind::integer) {
    const bool has_suffix = token.text.ends_with('u') || token.text.ends_with('U');
    node.type = {has_suffix ? Scalar::unsigned_integer : Scalar::signed_integer};
    node.bits = integer_value(token.text);
    if (!has_suffix && node.bits >= sign_bit) node.wrapped = &node.token;
  }
  return &node;
}

Node Typing::converted(Node value, Scalar scalar) {
  if (!value->type.is_number() || value->type.scalar >= scalar) return value;
  return construction(value->token, value->type.with(scalar), {value});
}

Scalar Typing::unify(Operands& operands, Scalar least) {
  for (const Node operand : operands) least = std::max(least, operand->type.scalar);
  for (Node& operand : operands) operand = converted(operand, least);
  return least;
}

Node Typing::stored(Node value, const Type& type) {
  if (widens(value->type, type)) return converted(value, type.scalar);
  if (value->type != type) {
    const bool converts =
        type.length == 0 && type.scalar != Scalar::none && value->type.with(type.scalar) == type;
    refuse(value->token, "this is of type {}, where {} is needed{}", value->type.name(),
           type.name(), converts ? fmt::format(": write {}(...)", type.name()) : "");
  }
  require_value_or_pattern(value);
  return value;
}

Node Typing::subscript(Node place) {
  if (!place->type.is_integer_scalar()) {
    refuse(place->token, "an array index must be an int or a uint; write int(...)");
  }
  require_true_value(place);
  return place;
}

Node Typing::unary(Form form, const Token& symbol, Node operand) {
  if (symbol.is("!")) operand = stored(operand, bool_type);
  const bool is_least_int =
      symbol.is("-") && operand->form == Form::literal && operand->bits == sign_bit;
  return add({.form = form,
              .token = symbol,
              .type = operand->type,
              .operands = {operand},
              .wrapped = is_least_int || symbol.is("~") ? nullptr : operand->wrapped});
}

Node Typing::binary(const Token& symbol, Node left, Node right) {
  Expression node{.form = Form::binary, .token = symbol, .operands = {left, right}};
  if (symbol.is_any({"&&", "||", "^^"})) {
    for (Node& operand : node.operands) operand = stored(operand, bool_type);
    if (symbol.is("^^")) node.token.text = "!=";
  } else if (!symbol.is_any({"<<", ">>"})) {
    unify(node.operands);
  }
  const bool is_test = node.token.is_any({"&&", "||", "==", "!=", "<", ">", "<=", ">="});
  node.type = is_test                       ? bool_type
              : symbol.is_any({"<<", ">>"}) ? left->type
                                            : widest_type(node.operands);
  for (const Node operand : node.operands) {
    if (!operand->type.is_number() && !node.token.is_any({"&&", "||", "==", "!="})) {
      refuse(symbol, "'{}' takes numbers, not {}", symbol.text, operand->type.name());
    }
    if (symbol.is_any({"==", "!="})) require_value_or_pattern(operand);
    if (symbol.is(">>")) require_true_value(operand);
    // A hash may shift a product that has wrapped, but a quotient or an order would be wrong.
    if (symbol.is_any({"/", "%", "<", ">", "<=", ">="}) && operand->wrapped != nullptr) {
      refuse_wrapped(*operand->wrapped);
    }
  }
  if (symbol.is_any({"+", "-", "*"})) node.wrapped = wrapped_among(node.operands);
  if (symbol.is_any({"/", "%"}) && node.type.scalar == Scalar::unsigned_integer &&
      node.operands[1]->bits == 0U) {
    refuse(symbol, "this divides by zero");
  }
  return add(std::move(node));
}

Node Typing::assignment(const Token& symbol, Node target, Node value) {
  if (symbol.is("=")) {
    check_target(target);
    value = stored(value, target->type);
  } else {
    Token operation = symbol;
    operation.text.pop_back();
    const Node result = binary(operation, target, value);
    stored(result, target->type);
    value = result->operands[1];
  }
  return add({Form::assignment, symbol, target->type, {target, value}});
}

Node Typing::conditional(const Token& symbol, Operands operands) {
  const auto is_test = [&](std::size_t which) {
    return which % 2 == 0 && which + 1 < operands.size();
  };
  Operands values;
  for (std::size_t which = 0; which < operands.size(); ++which) {
    if (!is_test(which)) values.push_back(operands[which]);
  }
  const Scalar scalar = unify(values);
  const Type type = values.front()->type;
  for (std::size_t which = 0; which < operands.size(); ++which) {
    Node& operand = operands[which];
    operand = is_test(which) ? stored(operand, bool_type) : converted(operand, scalar);
    if (!is_test(which) && operand->type != type) stored(operand, type);
  }
  return add({.form = Form::conditional,
              .token = symbol,
              .type = type,
              .operands = std::move(operands),
              .wrapped = wrapped_among(values)});
}

Node Typing::member(Node whole, const Token& name) {
  const Type& type = whole->type;
  if (type.structure != nullptr && type.length == 0) {
    for (const TypedName& member : type.structure->members) {
      if (member.name.is(name.text)) return add({Form::member, name, member.type, {whole}});
    }
  }
  const std::vector<int> components = swizzle_components(name.text);
  if (components.empty() || type.scalar == Scalar::none || type.length > 0 || type.is_matrix ||
      std::ranges::max(components) >= type.size) {
    refuse(name, "{} has no member '{}'", type.name(), name.text);
  }
  const Type picked{type.scalar, static_cast<int>(components.size())};
  if (type.size == 1) return construction(name, picked, {whole});
  if (!whole->is_swizzle()) return add({Form::member, name, picked, {whole}});
  // Two swizzles are one, which can be assigned.
  Token letters = name;
  std::ranges::transform(components, letters.text.begin(),
                         [&](int component) { return whole->token.text[component]; });
  return add({Form::member, letters, picked, whole->operands});
}

Node Typing::length(Node whole, const Token& name) {
  const int count = whole->type.length > 0 ? whole->type.length : whole->type.size;
  if (whole->type.length == 0 && count == 1) refuse(name, "{} has no length", whole->type.name());
  const Node number = literal({TokenKind::integer, std::to_string(count), name.line});
  return whole->writes == 0 ? number : add({Form::sequence, name, number->type, {whole, number}});
}

Node Typing::index(Node whole, const Token& bracket, Node place) {
  if (whole->type.length == 0 && whole->type.size == 1) {
    refuse(bracket, "{} takes no index", whole->type.name());
  }
  return add({Form::index, bracket, whole->type.element(), {whole, subscript(place)}});
}

Node Typing::construction(const Token& name, const Type& type, Operands arguments) {
  if (arguments.empty()) refuse(name, "{}() needs a value", type.name());
  if (type.length > 0 || type.structure != nullptr) {
    const std::size_t parts = type.length > 0 ? type.length : type.structure->members.size();
    if (arguments.size() != parts) {
      refuse(name, "{}() takes {} values, not {}", type.name(), parts, arguments.size());
    }
    for (std::size_t part = 0; part < parts; ++part) {
      arguments[part] = stored(
          arguments[part], type.length > 0 ? type.element() : type.structure->members[part].type);
    }
  } else if (type.scalar == Scalar::floating) {
    if (const Token* literal = wrapped_among(arguments)) refuse_wrapped(*literal);
  } else if (type.scalar == Scalar::signed_integer && type.size > 1) {
    std::ranges::for_each(arguments, require_value_or_pattern);
  }
  return add({Form::construction, name, type, std::move(arguments)});
}

Node Typing::builtin(const Token& name, Operands arguments) {
  if (arguments.empty()) refuse(name, "{}() needs a value", name.text);
  const bool compares = name.is_any(
      {"lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual"});
  Scalar least = Scalar::floating;
  if (compares || name.is_any({"min", "max", "clamp", "any", "all", "not", "intBitsToFloat"}) ||
      (name.is_any({"abs", "sign"}) && arguments[0]->type.scalar == Scalar::signed_integer)) {
    least = Scalar::none;
  }
  if (name.is("uintBitsToFloat")) least = Scalar::unsigned_integer;
  const Scalar scalar = unify(arguments, least);
  if (name.is("intBitsToFloat")) {
    if (scalar != Scalar::signed_integer) stored(arguments[0], {Scalar::signed_integer});
  } else {
    std::ranges::for_each(arguments, require_true_value);
  }

  Type type = widest_type(arguments).with(scalar);
  if (compares || name.is_any({"isnan", "isinf"})) type.scalar = Scalar::boolean;
  if (name.is("floatBitsToInt")) type.scalar = Scalar::signed_integer;
  if (name.is("floatBitsToUint")) type.scalar = Scalar::unsigned_integer;
  if (name.is_any({"intBitsToFloat", "uintBitsToFloat"})) type.scalar = Scalar::floating;
  if (name.is_any({"length", "distance", "dot", "determinant", "any", "all"})) type = {scalar};
  if (name.is("outerProduct")) type.is_matrix = true;
  return add({Form::builtin, name, type, std::move(arguments)});
}

Node Typing::later_builtin(const Token& name, const LaterFunction& function, Operands arguments) {
  const std::string_view letters = function.parameters;
  if (arguments.size() != letters.size()) {
    refuse(name, "{}() takes {} values, not {}", name.text, letters.size(), arguments.size());
  }
  Type generic{letters[0] == 'F'   ? Scalar::floating
               : letters[0] == 'U' ? Scalar::unsigned_integer
                                   : Scalar::signed_integer};
  for (std::size_t which = 0; which < letters.size() && letters[which] != 'i'; ++which) {
    const Type& given = arguments[which]->type;
    generic.size = std::max(generic.size, given.size);
    if (letters[which] == 'G' && given.scalar == Scalar::unsigned_integer) {
      generic.scalar = given.scalar;
    }
  }
  for (std::size_t which = 0; which < letters.size(); ++which) {
    Node& argument = arguments[which];
    if (letters[which] == 'i') {
      const Type whole{Scalar::signed_integer};
      if (subscript(argument)->type != whole) argument = construction(name, whole, {argument});
    } else if (letters[which] != 'o' && argument->type.size == 1 && generic.size > 1) {
      argument = construction(name, generic, {stored(argument, {generic.scalar})});
    } else {
      argument = stored(argument, generic);
    }
  }
  if (function.result == 'I') generic.scalar = Scalar::signed_integer;
  return add(
      {Form::builtin, name, function.result == 'v' ? Type{} : generic, std::move(arguments)});
}

Node Typing::atomic(const Token& name, Operands arguments) {
  const std::size_t count = name.is("atomicCompSwap") ? 3 : 2;
  if (arguments.size() != count) {
    refuse(name, "{}() takes {} values, not {}", name.text, count, arguments.size());
  }
  const Type type = arguments[0]->type;
  const Form home = arguments[0]->root().form;
  if (home != Form::shared && home != Form::scatter) {
    refuse(name, "{}() changes a shared variable, or an element of a scatter array", name.text);
  }
  const bool adds = name.is("atomicAdd");
  if (!type.is_integer_scalar() && (!adds || type != Type{Scalar::floating})) {
    refuse(name, "{}() changes an int{} a uint{}, not {}", name.text, adds ? "," : " or",
           adds ? " or a float" : "", type.name());
  }
  for (std::size_t which = 1; which < count; ++which) {
    arguments[which] = stored(arguments[which], type);
  }
  return add({Form::atomic, name, type, std::move(arguments)});
}

Node Typing::call(const Token& name, std::span<const Routine* const> overloads, Operands arguments,
                  bool might_share) {
  const Routine& callee = choose_overload(name, overloads, arguments);
  std::uint64_t memory = might_share ? memory_bit : 0;
  for (std::size_t which = 0; which < arguments.size(); ++which) {
    const RoutineParameter& parameter = callee.parameters[which];
    arguments[which] = stored(arguments[which], parameter.type);
    if (parameter.rank > 0 && parameter.is_written()) memory = memory_bit;
  }
  return add({.form = Form::call,
              .token = name,
              .type = callee.result,
              .operands = std::move(arguments),
              .callee = &callee,
              .reads = memory,
              .writes = memory});
}

}  // namespace runnel::detail::stream
