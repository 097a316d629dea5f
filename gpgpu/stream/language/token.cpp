// From text to tokens: scan the characters, pair the brackets, then tell the kinds of word apart.
#include "stream/language/token.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "stream/language/bounds.hpp"
#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view short_symbols = "()[]{}.,;:?+-*/%<>=!~&|^";
/// The longest first. The last two are C++'s, and are scanned only to be refused.
constexpr std::array<std::string_view, 23> long_symbols = {
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++",
    "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::", "->"};

void check_fraction(const Token& token) {
  std::string_view digits = token.text;
  if (digits.ends_with("lf") || digits.ends_with("LF")) {
    refuse(token, "'{}' is a double, and kernels have only float", token.text);
  }
  if (digits.ends_with('f') || digits.ends_with('F')) digits.remove_suffix(1);
  float value = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (stop != end) refuse(token, "'{}' is not a number", token.text);
  if (error != std::errc{}) refuse(token, "'{}' is outside the range of float", token.text);
}

class Scanner {
 public:
  Scanner(std::string_view text, Comments& comments) : rest_(text), comments_(comments) {
    if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
  }

  Tokens scan() {
    Tokens tokens;
    for (skip_blanks(); !rest_.empty(); skip_blanks()) {
      if (is_digit(at(0)) || (at(0) == '.' && is_digit(at(1)))) {
        tokens.push_back(number());
      } else {
        tokens.push_back(is_word_character(at(0)) ? word() : symbol());
      }
    }
    return tokens;
  }

 private:
  [[nodiscard]] char at(std::size_t place) const {
    return place < rest_.size() ? rest_[place] : '\0';
  }

  void skip(std::size_t length) {
    for (; length > 0 && !rest_.empty(); --length) {
      if (at(0) == '\n' || (at(0) == '\r' && at(1) != '\n')) ++line_;
      rest_.remove_prefix(1);
    }
  }

  void skip_blanks() {
    std::vector<std::string> above;
    while (true) {
      const int line_before = line_;
      skip(rest_.find_first_not_of(" \t\r\n\f\v"));
      if (line_ > line_before + 1) above.emplace_back();
      std::string_view comment;
      if (rest_.starts_with("//")) {
        comment = rest_.substr(0, rest_.find_first_of("\r\n"));
      } else if (rest_.starts_with("/*")) {
        const std::size_t end = rest_.find("*/", 2);
        if (end == std::string_view::npos) throw Refusal(line_, "this comment is never closed");
        comment = rest_.substr(0, end + 2);
      } else {
        break;
      }
      // To a compiler, a backslash at the end would carry the comment on to the next line.
      const std::string_view kept = comment.substr(0, comment.find_last_not_of("\\ \t") + 1);
      if (line_ == code_line_) {
        comments_[line_].beside.append("  ").append(kept);
      } else {
        above.emplace_back(kept);
      }
      skip(comment.size());
    }
    if (!above.empty()) comments_[line_].above = std::move(above);
    code_line_ = line_;
  }

  Token take(TokenKind kind, std::size_t length) {
    Token token{kind, std::string(rest_.substr(0, length)), line_};
    skip(length);
    return token;
  }

  Token word() {
    Token token =
        take(TokenKind::name, std::ranges::find_if_not(rest_, is_word_character) - rest_.begin());
    if (token.text.find("__") != std::string::npos) {
      refuse(token, "'{}': names with two underscores in a row are reserved", token.text);
    }
    return token;
  }

  Token number() {
    const bool hexadecimal = rest_.starts_with("0x") || rest_.starts_with("0X");
    const auto is_exponent_sign = [&](std::size_t place) {
      return !hexadecimal && (at(place) == '+' || at(place) == '-') &&
             (at(place - 1) == 'e' || at(place - 1) == 'E');
    };
    std::size_t length = 1;
    while (is_word_character(at(length)) || at(length) == '.' || is_exponent_sign(length)) ++length;

    Token token = take(TokenKind::integer, length);
    if (!hexadecimal && token.text.find_first_of(".eE") != std::string::npos) {
      token.kind = TokenKind::fraction;
      check_fraction(token);
    } else if (!integer_value(token.text)) {
      refuse(token, "'{}' is neither a 32-bit integer nor a float", token.text);
    }
    return token;
  }

  Token symbol() {
    const auto* const found = std::ranges::find_if(
        long_symbols, [&](std::string_view spelling) { return rest_.starts_with(spelling); });
    Token token = take(TokenKind::symbol, found == long_symbols.end() ? 1 : found->size());
    const char first = token.text.front();
    if (first == '#' && rest_.starts_with("version"))
      refuse(token, "kernels have no preprocessor, and a whole shader's file must end in .comp");
    if (first == '#') refuse(token, "kernels have no preprocessor: use a const or a function");
    if (token.is_any({"::", "->"})) refuse(token, "'{}' is C++, not GLSL", token.text);
    if (first < ' ' || first > '~') {
      refuse(token, "the byte 0x{:02X} is allowed only in a comment",
             static_cast<unsigned char>(first));
    }
    if (short_symbols.find(first) == std::string_view::npos) {
      refuse(token, "the character {} is allowed only in a comment", first);
    }
    return token;
  }

  std::string_view rest_;
  Comments& comments_;
  int line_ = 1;
  int code_line_ = 0;  ///< Of the last token.
};

void check_brackets(TokenSpan tokens) {
  std::vector<const Token*> open;
  for (const Token& token : tokens) {
    if (token.opens()) open.push_back(&token);
    if (std::ssize(open) > deepest_nesting) {
      refuse(token, "brackets are nested more than {} deep", deepest_nesting);
    }
    if (!token.closes()) continue;
    if (open.empty()) refuse(token, "this '{}' closes nothing", token.text);
    const Token& opening = *open.back();
    if (!token.is(opening.is("(") ? ")" : opening.is("[") ? "]" : "}")) {
      refuse(token, "this '{}' does not match the '{}' on line {}", token.text, opening.text,
             opening.line);
    }
    open.pop_back();
  }
  if (!open.empty()) refuse(*open.back(), "this '{}' is never closed", open.back()->text);
}

void classify_words(Tokens& tokens) {
  std::set<std::string> structs;
  for (std::size_t place = 0; place < tokens.size(); ++place) {
    Token& token = tokens[place];
    if (token.kind != TokenKind::name) continue;
    const Token& before = peek(tokens, place - 1);
    if (before.is("struct")) structs.insert(token.text);

    if (before.is(".")) {
      token.kind = TokenKind::member;
    } else if (is_keyword(token.text)) {
      token.kind = TokenKind::keyword;
    } else if (is_builtin_type(token.text) || structs.contains(token.text)) {
      token.kind = TokenKind::type;
    } else if (is_builtin_function(token.text) && peek(tokens, place + 1).is("(")) {
      token.kind = TokenKind::builtin;
    }
  }
}

}  // namespace

Tokens tokenize(std::string_view text, Comments& comments) {
  if (text.size() > most_text_bytes) {
    throw Refusal(
        0, fmt::format("the text has {} bytes, and the limit is {}", text.size(), most_text_bytes));
  }
  Tokens tokens = Scanner(text, comments).scan();
  check_brackets(tokens);
  classify_words(tokens);
  return tokens;
}

bool Token::is_any(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::find(spellings, text) != spellings.end();
}

bool Token::assigns() const {
  return text.ends_with('=') && !is_any({"==", "!=", "<=", ">="});
}

const Token& peek(TokenSpan tokens, std::size_t place) {
  static const Token end;
  return place < tokens.size() ? tokens[place] : end;
}

std::size_t partner(TokenSpan tokens, std::size_t place) {
  for (int depth = 0; place < tokens.size(); ++place) {
    if (tokens[place].opens()) ++depth;
    if (tokens[place].closes()) --depth;
    if (depth == 0) return place;
  }
  throw std::logic_error("a span of tokens cuts through a pair of brackets");
}

std::size_t find_outside_brackets(TokenSpan tokens, std::size_t place, std::string_view symbol) {
  for (; place < tokens.size() && !tokens[place].is(symbol) && !tokens[place].closes(); ++place) {
    if (tokens[place].opens()) place = partner(tokens, place);
  }
  return place;
}

std::vector<TokenSpan> split(TokenSpan tokens, std::string_view separator) {
  std::vector<TokenSpan> parts;
  if (tokens.empty()) return parts;
  for (std::size_t first = 0; first <= tokens.size(); first += parts.back().size() + 1) {
    parts.push_back(tokens.subspan(first, find_outside_brackets(tokens, first, separator) - first));
  }
  return parts;
}

}  // namespace runnel::detail::stream
