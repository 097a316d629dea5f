// The words of a kernel's text, and ways to move among them.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

namespace runnel::detail::stream {

enum class TokenKind {
  name,     ///< Chosen by the user.
  member,   ///< Whatever follows a dot.
  type,     ///< Built in, or one of the file's structs.
  builtin,  ///< A built-in function, where it is called.
  keyword,
  integer,
  fraction,
  symbol,
  end,
};

struct Token {
  TokenKind kind = TokenKind::end;
  std::string text;
  int line = 0;

  [[nodiscard]] bool is(std::string_view spelling) const { return text == spelling; }
  [[nodiscard]] bool is_any(std::initializer_list<std::string_view> spellings) const;
  [[nodiscard]] bool opens() const { return is_any({"(", "[", "{"}); }
  [[nodiscard]] bool closes() const { return is_any({")", "]", "}"}); }
  [[nodiscard]] bool assigns() const;
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

/// Something outside the language. KernelFile adds the name of the file.
class Refusal : public std::runtime_error {
 public:
  Refusal(int line, const std::string& cause) : std::runtime_error(cause), line_(line) {}
  [[nodiscard]] int line() const { return line_; }

 private:
  int line_;
};

template <typename... Arguments>
[[noreturn]] void refuse(const Token& where, fmt::format_string<Arguments...> cause,
                         Arguments&&... arguments) {
  throw Refusal(where.line, fmt::format(cause, std::forward<Arguments>(arguments)...));
}

/// What goes with one line of code.
struct LineComments {
  std::vector<std::string> above;  ///< Since the last line of code. An empty one is a blank line.
  std::string beside;
};
using Comments = std::map<int, LineComments>;

/// Sets the comments aside. The brackets of the result are balanced.
[[nodiscard]] Tokens tokenize(std::string_view text, Comments& comments);

/// The token at `place`, or an end token if that is off either end.
[[nodiscard]] const Token& peek(TokenSpan tokens, std::size_t place);

/// The place of the bracket that closes the one at `place`.
[[nodiscard]] std::size_t partner(TokenSpan tokens, std::size_t place);

/// The place of the first `symbol` outside brackets from `place` on. Failing that, the place where
/// the enclosing bracket closes, or the tokens end.
[[nodiscard]] std::size_t find_outside_brackets(TokenSpan tokens, std::size_t place,
                                                std::string_view symbol);

/// The parts between each `separator` outside brackets. No tokens have no parts.
[[nodiscard]] std::vector<TokenSpan> split(TokenSpan tokens, std::string_view separator);

}  // namespace runnel::detail::stream
