#include "stream/language/simplify.hpp"

#include <algorithm>
#include <set>

namespace runnel::detail::stream {
namespace {

Token symbol_at(const Token& where, std::string spelling) {
  return {TokenKind::symbol, std::move(spelling), where.line};
}

/// Whether the token binds no tighter than `^^`.
bool ends_xor_operand(const Token& token) {
  return token.kind == TokenKind::end || token.assigns() ||
         token.is_any({"^^", "||", "?", ":", ",", ";", "return", "else", "{", "}"});
}

void rewrite_xor(Tokens& tokens, std::size_t place) {
  std::size_t before = place - 1;
  for (; !ends_xor_operand(peek(tokens, before)) && !tokens[before].opens(); --before) {
    if (tokens[before].closes()) before = partner(tokens, before);
  }
  std::size_t after = place + 1;
  for (; !ends_xor_operand(peek(tokens, after)) && !tokens[after].closes(); ++after) {
    if (tokens[after].opens()) after = partner(tokens, after);
  }
  const Token open = symbol_at(tokens[place], "(");
  const Token close = symbol_at(tokens[place], ")");
  tokens[place].text = "!=";
  tokens.insert(tokens.begin() + after, close);
  tokens.insert(tokens.begin() + place + 1, open);
  tokens.insert(tokens.begin() + place, close);
  tokens.insert(tokens.begin() + (before + 1), open);
}

bool begins_unsized_constructor(TokenSpan tokens, std::size_t place) {
  return tokens[place].kind == TokenKind::type && peek(tokens, place + 1).is("[") &&
         peek(tokens, place + 2).is("]") && peek(tokens, place + 3).is("(");
}

/// A name is in scope in its own initialiser in C++, but not in GLSL.
void check_initialiser(const Variable& variable) {
  for (std::size_t place = 0; place < variable.value.size(); ++place) {
    const Token& token = variable.value[place];
    if (token.kind == TokenKind::name && token.is(variable.name.text) &&
        !is_position_query(variable.value, place)) {
      refuse(token, "'{}' is used in its own initialiser", token.text);
    }
  }
}

class BodySimplifier {
 public:
  BodySimplifier(const Outline& outline, const Function& function) : body_(function.body) {
    for (const Variable& constant : outline.constants) constants_.insert(constant.name.text);
    for (const auto& parameter : function.parameters) constants_.erase(parameter.name.text);
  }

  Tokens simplify() {
    for (std::size_t place = 0; place < body_.size(); ++place) {
      if (body_[place].is("struct")) refuse(body_[place], "declare structs outside functions");
      if (begins_declaration(body_, body_[place].is("const") ? place + 1 : place)) {
        const std::size_t end = find_outside_brackets(body_, place, ";");
        add_declaration(body_.subspan(place, end - place));
        place = end;
      }
      result_.push_back(body_[place]);
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_constant(const Variable& variable) const {
    return std::ranges::all_of(variable.value, [&](const Token& token) {
      return token.kind != TokenKind::name || constants_.contains(token.text);
    });
  }

  void append(TokenSpan tokens) { result_.insert(result_.end(), tokens.begin(), tokens.end()); }

  void add_declaration(TokenSpan declaration) {
    // The head of a loop has room for only one declaration.
    const bool in_loop_head = result_.back().is("(");
    const bool marked_const = declaration.front().is("const");
    const std::vector<Variable> variables = read_variables(declaration);
    for (const Variable& variable : variables) {
      const Token& name = variable.name;
      check_initialiser(variable);
      if (marked_const && variable.value.empty()) refuse(name, "'{}' needs a value", name.text);
      if (in_loop_head && variable.type.size() > 1) refuse(name, "declare arrays before the loop");

      const bool is_first = &variable == &variables.front();
      if (!is_first) result_.push_back(symbol_at(name, in_loop_head ? "," : ";"));
      if (marked_const && !in_loop_head && is_constant(variable)) {
        constants_.insert(name.text);
        result_.push_back(declaration.front());
      } else {
        constants_.erase(name.text);
      }
      if (is_first || !in_loop_head) append(variable.type);
      result_.push_back(name);
      if (!variable.value.empty()) result_.push_back(symbol_at(name, "="));
      append(variable.value);
    }
  }

  TokenSpan body_;
  std::set<std::string> constants_;
  Tokens result_;
};

}  // namespace

Tokens simplify_expressions(Tokens tokens) {
  for (std::size_t place = 0; place < tokens.size(); ++place) {
    if (tokens[place].is("^^")) {
      rewrite_xor(tokens, place);
    } else if (begins_unsized_constructor(tokens, place)) {
      const std::size_t size = split(inside(tokens, place + 3), ",").size();
      tokens.insert(tokens.begin() + place + 2,
                    {TokenKind::integer, std::to_string(size), tokens[place].line});
    }
  }
  return tokens;
}

void simplify_declarations(Outline& outline) {
  for (Function& function : outline.functions) {
    function.body = BodySimplifier(outline, function).simplify();
  }
}

}  // namespace runnel::detail::stream
