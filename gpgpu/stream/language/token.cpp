#include "stream/language/token.hpp"

#include <algorithm>

namespace runnel::detail::stream {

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
  const bool forwards = tokens[place].opens();
  for (int depth = 0; place < tokens.size(); forwards ? ++place : --place) {
    if (tokens[place].opens()) ++depth;
    if (tokens[place].closes()) --depth;
    if (depth == 0) return place;
  }
  throw std::logic_error("a span of tokens cuts through a pair of brackets");
}

TokenSpan inside(TokenSpan tokens, std::size_t place) {
  return tokens.subspan(place + 1, partner(tokens, place) - place - 1);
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
