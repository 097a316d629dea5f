#include "stream/language/parse.hpp"

#include "stream/language/bounds.hpp"
#include "stream/language/outline.hpp"
#include "stream/language/typing.hpp"
#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

class ExpressionParser {
 public:
  using Node = Typing::Node;

  ExpressionParser(TokenSpan tokens, const Token& before, const Scope& scope, Typing& typing)
      : reader_(tokens, before), scope_(scope), typing_(typing) {}

  Node whole() {
    Operands steps{assignment()};
    while (reader_.accept(",")) steps.push_back(assignment());
    if (!reader_.done()) {
      refuse(reader_.last(), "expected an operator or ';' between '{}' and '{}'",
             reader_.last().text, reader_.next().text);
    }
    const Node last = steps.back();
    if (steps.size() == 1) return last;
    return typing_.add({.form = Form::sequence,
                        .token = last->token,
                        .type = last->type,
                        .operands = std::move(steps),
                        .wrapped = last->wrapped});
  }

 private:
  const Token& take() { return reader_.take(1).front(); }

  /// What recurses without brackets.
  void descend() {
    if (++depth_ > deepest_nesting) {
      refuse(reader_.last(), "operators are nested more than {} deep", deepest_nesting);
    }
  }

  Node enclosed(std::string_view bracket) {
    const TokenSpan group = reader_.group(bracket);
    return part(without_brackets(group), group.front());
  }

  Node part(TokenSpan tokens, const Token& before) {
    ExpressionParser inner(tokens, before, scope_, typing_);
    inner.depth_ = depth_;
    return inner.whole();
  }

  /// Only a helper takes a whole array.
  Operands arguments(bool takes_arrays = false) {
    const TokenSpan group = reader_.group("(");
    Operands values;
    if (group.size() == 3 && group[1].is("void")) return values;
    for (const TokenSpan tokens : split(without_brackets(group), ",")) {
      const Node array = takes_arrays ? whole_array(tokens) : nullptr;
      values.push_back(array != nullptr ? array : part(tokens, group.front()));
    }
    return values;
  }

  Node assignment() {
    const Node left = conditional();
    if (!reader_.next().assigns()) return left;
    const Token& symbol = take();
    return typing_.assignment(symbol, left, nested_assignment());
  }

  Node nested_assignment() {
    descend();
    const Node value = assignment();
    --depth_;
    return value;
  }

  Node conditional() {
    Operands operands{binary(1)};
    const Token& symbol = reader_.next();
    while (reader_.accept("?")) {
      if (std::ssize(operands) / 2 == longest_chain) {
        refuse(reader_.last(), "this expression chains more than {} conditions", longest_chain);
      }
      Node chosen = nested_assignment();
      while (reader_.accept(",")) {
        const Node next = nested_assignment();
        chosen = typing_.add({Form::sequence, next->token, next->type, {chosen, next}});
      }
      reader_.expect(":");
      operands.insert(operands.end(), {chosen, binary(1)});
    }
    if (operands.size() == 1) return operands.front();
    if (reader_.next().assigns()) {
      const Token& assigner = take();
      operands.back() = typing_.assignment(assigner, operands.back(), nested_assignment());
    }
    return typing_.conditional(symbol, std::move(operands));
  }

  Node binary(int loosest) {
    Node left = prefix();
    while (precedence(reader_.next()) >= loosest) {
      const Token& symbol = take();
      left = typing_.binary(symbol, left, binary(precedence(symbol) + 1));
    }
    return left;
  }

  Node prefix() {
    if (!reader_.next().is_any({"+", "-", "!", "~", "++", "--"})) return postfix();
    const Token& symbol = take();
    descend();
    const Node operand = prefix();
    --depth_;
    return typing_.unary(Form::prefix, symbol, operand);
  }

  Node postfix() {
    for (Node value = primary();;) {
      const Token& token = reader_.next();
      if (token.is("[")) {
        value = typing_.index(value, token, enclosed("["));
      } else if (token.is_any({"++", "--"})) {
        value = typing_.unary(Form::postfix, take(), value);
      } else if (reader_.accept(".")) {
        value = member(value);
      } else {
        return value;
      }
    }
  }

  Node member(Node whole) {
    if (reader_.next().kind != TokenKind::member) refuse(reader_.last(), "expected a member");
    const Token& name = take();
    if (!reader_.next().is("(")) return typing_.member(whole, name);
    if (!name.is("length") || !arguments().empty()) {
      refuse(name, "'{}' is not a method: the only one is an array's length()", name.text);
    }
    return typing_.length(whole, name);
  }

  Node primary() {
    const Token& token = reader_.next();
    if (reader_.done()) refuse(reader_.last(), "expected a value after '{}'", reader_.last().text);
    if (token.is("(")) return enclosed("(");
    if (token.kind == TokenKind::type) return construction();
    take();
    if (token.kind == TokenKind::integer || token.kind == TokenKind::fraction ||
        token.is_any({"true", "false"})) {
      return typing_.literal(token);
    }
    if (token.kind == TokenKind::builtin) return typing_.builtin(token, arguments());
    if (token.kind == TokenKind::name) return reader_.next().is("(") ? call(token) : named(token);

    if (token.is_any({"*", "&"})) {
      refuse(token, "kernels have no pointers or references: use an out or inout parameter");
    }
    if (token.is("{")) {
      refuse(token, "braces do not make a value: use a constructor, such as float[](1.0, 2.0)");
    }
    if (token.is_any({"uniform", "in", "out", "inout"})) {
      refuse(token, "'{}' belongs on a parameter", token.text);
    }
    refuse(token, "expected a value, not '{}'", token.text);
  }

  Node construction() {
    const Tokens type = reader_.type();
    if (reader_.done()) {
      refuse(type.front(), "kernels have no casts: write {0}(x), not ({0})x", type.front().text);
    }
    Operands values = arguments();
    const Type made = parse_type(type, scope_, typing_, values.size());
    needs().words += made.words();
    return typing_.construction(type.front(), made, std::move(values));
  }

  /// What was declared under the name, or null.
  [[nodiscard]] Node declared(const Token& name) const {
    const auto found = scope_.variables.find(name.text);
    if (found == scope_.variables.end() || found->second.empty()) return nullptr;
    // A name is in scope in its own initialiser in C++, but not in GLSL.
    const Node use = found->second.back().use;
    if (use == nullptr) refuse(name, "'{}' is used in its own initialiser", name.text);
    return use;
  }

  [[nodiscard]] Needs& needs() const { return typing_.needs(scope_.routine); }

  /// Null unless the tokens are just the name of a gather or scatter array.
  Node whole_array(TokenSpan tokens) {
    const Node declaration = tokens.size() == 1 ? declared(tokens.front()) : nullptr;
    if (declaration == nullptr || declaration->array == nullptr) return nullptr;
    return typing_.add({.form = Form::array,
                        .token = tokens.front(),
                        .type = declaration->type,
                        .number = declaration->number,
                        .array = declaration->array});
  }

  Node named(const Token& name) {
    const Node declaration = declared(name);
    if (declaration == nullptr) refuse(name, "'{}' is not declared", name.text);
    Expression use = *declaration;
    use.token = name;
    std::span<const int> sizes;
    if (use.form == Form::shared) {
      if (scope_.routine == nullptr) refuse(name, "the shared '{}' is no constant", name.text);
      sizes = typing_.module().shared[use.number].sizes;
      needs().shared.insert(use.number);
      needs().group_line = name.line;
    }
    const std::size_t rank = use.array != nullptr ? use.array->rank : sizes.size();
    for (std::size_t axis = 0; axis < rank; ++axis) {
      if (!sizes.empty() && reader_.next(1).is("length") && reader_.accept(".")) {
        take();
        if (!arguments().empty()) refuse(name, "length() takes no values");
        return typing_.literal({TokenKind::integer, std::to_string(sizes[axis]), name.line});
      }
      const Node place = reader_.next().is("[") ? enclosed("[") : nullptr;
      if (place == nullptr || place->form == Form::sequence) {
        refuse(name, "the {1} array '{0}' needs all its indices, as in {0}{2}", name.text,
               use.form == Form::shared   ? "shared"
               : use.form == Form::gather ? "gather"
                                          : "scatter",
               std::string_view("[i][j][k][l]").substr(0, 3 * rank));
      }
      if (!sizes.empty() && place->bits && *place->bits >= static_cast<unsigned>(sizes[axis])) {
        refuse(name, "the index {} lies outside the {} places of '{}'", folded_value(*place),
               sizes[axis], name.text);
      }
      use.operands.push_back(Typing::subscript(place));
    }
    if (use.form == Form::scatter && !reader_.next().is("=")) ++needs().scatter_reads;
    return typing_.add(std::move(use));
  }

  Node call(const Token& name) {
    const auto found = scope_.overloads.find(name.text);
    const LaterFunction* const later = find_later_function(name.text);
    if (found == scope_.overloads.end() && later != nullptr) {
      needs().later_functions = true;
      return typing_.later_builtin(name, *later, arguments());
    }
    if (found == scope_.overloads.end() && !is_position_function(name.text) &&
        !is_atomic_function(name.text) && !name.is("barrier")) {
      refuse(name, "'{}' is neither a built-in function nor a helper defined in this file",
             name.text);
    }
    if (scope_.routine == nullptr) {
      refuse(name, "a constant expression cannot call '{}'", name.text);
    }
    if (found == scope_.overloads.end()) {
      if (name.is("barrier")) return barrier(name);
      return is_atomic_function(name.text) ? atomic(name) : position(name);
    }
    const Node made = typing_.call(name, found->second, arguments(true), scope_.has_groups);
    scope_.routine->calls.push_back(made);
    return made;
  }

  Node barrier(const Token& name) {
    if (!arguments().empty()) refuse(name, "barrier() takes no values");
    needs().barrier_line = needs().group_line = name.line;
    return typing_.add(
        {.form = Form::builtin, .token = name, .reads = memory_bit, .writes = memory_bit});
  }

  Node atomic(const Token& name) {
    const Node made = typing_.atomic(name, arguments());
    if (made->operands[0]->form == Form::scatter) --needs().scatter_reads;
    needs().float_atomics |= made->type.scalar == Scalar::floating;
    return made;
  }

  Node position(const Token& name) {
    const std::vector<TokenSpan> given = split(without_brackets(reader_.group("(")), ",");
    Expression node{.form = Form::position, .token = name, .type = {Scalar::signed_integer}};
    if (name.is("step_index")) {
      if (!given.empty()) refuse(name, "step_index() takes no values");
      return typing_.add(std::move(node));
    }
    const Node array = name.is("extent") && given.size() == 2 ? whole_array(given[0]) : nullptr;
    if (given.size() != (array != nullptr ? 2U : 1U)) {
      refuse(name, "expected {}(axis){}", name.text,
             name.is("extent") ? " or extent(gather_array, axis)" : "");
    }
    const Node axis = Typing::subscript(part(given.back(), name));
    const std::int64_t known = axis->bits ? folded_value(*axis) : 0;
    const int axes = array == nullptr ? 4 : array->array->rank;
    if (known < 0) refuse(name, "axes are counted from 0, the outermost first");
    if (known >= axes) refuse(name, "there is no axis {}: the last is {}", known, axes - 1);
    node.operands = {axis};
    if (array != nullptr) {
      node.number = array->number;
      node.array = array->array;
    } else {
      needs().axes = std::max(needs().axes, static_cast<int>(known) + 1);
    }
    if (name.is_any({"local_index", "group_index"})) needs().group_line = name.line;
    return typing_.add(std::move(node));
  }

  Reader reader_;
  const Scope& scope_;
  Typing& typing_;
  int depth_ = 0;
};

}  // namespace

const Expression* parse_expression(TokenSpan tokens, const Token& before, const Scope& scope,
                                   Typing& typing) {
  return ExpressionParser(tokens, before, scope, typing).whole();
}

std::int64_t parse_size(TokenSpan tokens, const Token& name, const Scope& scope, Typing& typing) {
  const Expression* size = parse_expression(tokens, name, scope, typing);
  if (!size->bits || !size->type.is_integer_scalar()) {
    refuse(name, "a size is made of integer literals, integer constants and operators");
  }
  if (folded_value(*Typing::subscript(size)) <= 0) refuse(name, "this needs a size above zero");
  return folded_value(*size);
}

Type parse_type(TokenSpan tokens, const Scope& scope, Typing& typing, std::size_t length) {
  const Token& name = tokens.front();
  Type type;
  if (is_builtin_type(name.text)) {
    type = Type::builtin(name.text);
  } else if (const auto found = scope.structures.find(name.text); found != scope.structures.end()) {
    type.structure = found->second;
  } else {
    refuse_as_type(name);
  }
  if (tokens.size() == 1) return type;

  auto elements = static_cast<std::int64_t>(length);
  if (const TokenSpan written = without_brackets(tokens.subspan(1)); !written.empty()) {
    elements = parse_size(written, name, scope, typing);
  }
  if (elements <= 0) refuse(name, "this array needs a size above zero");
  if (elements * type.words() > most_variable_words) {
    refuse(name, "this array holds more than {} numbers: use a gather array", most_variable_words);
  }
  type.length = static_cast<int>(elements);
  return type;
}

}  // namespace runnel::detail::stream
