#include "io/tables/formula.hpp"

#include <cmath>

namespace runnel::detail::io {
namespace {

std::optional<double> factor_in(std::string_view text) {
  const std::optional<double> number =
      text.find(',') == std::string_view::npos ? parse_number(trim(text)) : std::nullopt;
  return number && std::isfinite(*number) ? number : std::nullopt;
}

/// False unless it is a product of numbers and at most one name.
bool add_term(Formula& formula, double factor, std::string_view term) {
  std::string_view name;
  for (bool is_last = false; !is_last;) {
    const std::size_t star = term.find('*');
    const std::string_view piece = trim(term.substr(0, star));
    if (const std::optional<double> number = factor_in(piece)) {
      factor = apsp::decimal_product(factor, *number);
    } else if (piece.empty() || !std::exchange(name, piece).empty()) {
      return false;
    }
    is_last = star == std::string_view::npos;
    term.remove_prefix(star + 1);
  }
  if (name.empty()) {
    formula.constant = apsp::decimal_sum(formula.constant, factor);
  } else {
    formula.names.emplace_back(name);
    formula.factors.push_back(factor);
  }
  return true;
}

}  // namespace

std::optional<Formula> Formula::parse(std::string_view text) {
  text = trim(text);
  Formula formula;
  double sign = text.starts_with('-') ? -1 : 1;
  std::size_t start = sign < 0 ? 1 : 0;
  for (std::size_t at = 1; at <= text.size(); ++at) {
    const std::string_view term = text.substr(start, at - start);
    if (at < text.size()) {
      const std::string_view piece = trim(term.substr(term.rfind('*') + 1));
      const bool is_operator = text[at] == '+' || (text[at] == '-' && is_space(text[at - 1]));
      // The sign of a factor, or of its exponent, is none.
      const bool is_exponent = is_one_of(text.substr(at - 1, 1), {"e", "E"}) &&
                               factor_in(piece.substr(0, piece.size() - 1));
      if (!is_operator || piece.empty() || is_exponent) continue;
    }
    if (!add_term(formula, sign, term)) return std::nullopt;
    sign = text.substr(at).starts_with('-') ? -1 : 1;
    start = at + 1;
  }
  if (formula.names.empty() || formula.names[0] == text || start != text.size() + 1)
    return std::nullopt;
  return formula;
}

}  // namespace runnel::detail::io
