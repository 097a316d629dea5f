// Takes tokens from the front of a span, and refuses those that are not what was expected.
#pragma once

#include <cstddef>
#include <string_view>

#include "stream/language/outline.hpp"
#include "stream/language/token.hpp"

namespace runnel::detail::stream {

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
      if (type.size() > 1) refuse(next(), "only a gather array can have several dimensions");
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
