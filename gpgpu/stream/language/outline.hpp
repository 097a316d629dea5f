// The declarations of a file. Expressions and statements stay as tokens.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "stream/language/token.hpp"

namespace runnel::detail::stream {

struct Variable {
  Tokens type;  ///< With an array's size, wherever the user put it: `float[3]`.
  Token name;
  Tokens value;  ///< Empty if it has no initialiser.
  bool is_precise = false;
};

struct SharedDeclaration {
  Token type;
  Token name;
  std::vector<Tokens> sizes;  ///< Each with its brackets.
};

struct Structure {
  Token name;
  std::vector<Variable> members;
  int last_line = 0;
  std::size_t constants_before = 0;  ///< Either of the two may need the other, so order matters.
};

struct FunctionParameter {
  Token qualifier;  ///< `uniform`, `in`, `out`, `inout` or nothing.
  Tokens type;
  Token name;
  int rank = 0;  ///< Its pairs of empty brackets, which make it a gather or scatter array.
  bool is_precise = false;
};

enum class FunctionKind { helper, reduction, kernel };

struct Function {
  FunctionKind kind = FunctionKind::helper;
  Tokens result;
  Token name;
  std::vector<FunctionParameter> parameters;
  Tokens body;   ///< With its braces.
  Tokens group;  ///< A kernel's sizes with their brackets, if it has any.
  int first_line = 0;
};

/// Prototypes are left out: every function can call every other, wherever it stands.
struct Outline {
  std::vector<Structure> structures;
  std::vector<Variable> constants;
  std::vector<SharedDeclaration> shared;
  std::vector<Function> functions;
};

[[nodiscard]] Outline read_outline(TokenSpan tokens);

/// Whether a type and then a name stand at `place`.
[[nodiscard]] bool begins_declaration(TokenSpan tokens, std::size_t place);

/// Whether a word that the user may also take as a name, such as `shared`, qualifies what follows.
[[nodiscard]] bool qualifies(const Token& word, std::string_view qualifier, const Token& next);

/// The variables of a declaration such as `shared float a[16][16], b`.
[[nodiscard]] std::vector<SharedDeclaration> read_shared(TokenSpan declaration);

/// The variables of a declaration such as `const int a = 1, b = 2`, which must not be empty.
[[nodiscard]] std::vector<Variable> read_variables(TokenSpan declaration);

[[noreturn]] void refuse_as_type(const Token& token);

/// Takes tokens from the front of a span, and refuses those that are not what was expected.
class Reader {
 public:
  /// `before` is blamed if the very first token is missing.
  Reader(TokenSpan tokens, const Token& before) : rest_(tokens), last_(&before) {}
  /// The span must not be empty.
  explicit Reader(TokenSpan tokens) : Reader(tokens, tokens.front()) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] const Token& next(std::size_t ahead = 0) const { return peek(rest_, ahead); }
  [[nodiscard]] const Token& last() const { return *last_; }

  TokenSpan take(std::size_t count) {
    const TokenSpan taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    if (count > 0) last_ = &taken.back();
    return taken;
  }

  bool accept(std::string_view spelling) { return next().is(spelling) && !take(1).empty(); }

  bool accept_precise() { return qualifies(next(), "precise", next(1)) && accept("precise"); }

  void expect(std::string_view spelling) {
    if (!accept(spelling)) refuse(*last_, "expected '{}' after '{}'", spelling, last_->text);
  }

  TokenSpan until(std::string_view symbol) { return take(find_outside_brackets(rest_, 0, symbol)); }

  /// A pair of brackets, and all between them.
  TokenSpan group(std::string_view bracket) {
    if (!next().is(bracket)) expect(bracket);
    return take(partner(rest_, 0) + 1);
  }

  Tokens type() {
    if (done()) refuse(*last_, "expected a type after '{}'", last_->text);
    if (next().kind != TokenKind::type) refuse_as_type(next());
    Tokens type{take(1).front()};
    add_size(type);
    return type;
  }

  /// If brackets come next, makes the type an array.
  void add_size(Tokens& type) {
    while (next().is("[")) {
      if (type.size() > 1)
        refuse(next(), "only gather, scatter and shared arrays can have several dimensions");
      const TokenSpan size = group("[");
      type.insert(type.end(), size.begin(), size.end());
    }
  }

  Token name() {
    if (next().is_any({"*", "&"})) {
      refuse(next(), "kernels have no pointers or references: use an out or inout parameter");
    }
    if (next().kind == TokenKind::builtin ||
        (next().is_any({"index", "extent"}) && next(1).is("("))) {
      refuse(next(), "'{}' is a built-in function: choose another name", next().text);
    }
    if (next().kind == TokenKind::keyword || next().kind == TokenKind::type) {
      refuse(next(), "expected a name, but '{}' is a {}", next().text,
             next().kind == TokenKind::type ? "type" : "keyword");
    }
    if (next().kind != TokenKind::name) refuse(*last_, "expected a name after '{}'", last_->text);
    return take(1).front();
  }

 private:
  TokenSpan rest_;
  const Token* last_;
};

inline TokenSpan without_brackets(TokenSpan group) {
  return group.subspan(1, group.size() - 2);
}

}  // namespace runnel::detail::stream
