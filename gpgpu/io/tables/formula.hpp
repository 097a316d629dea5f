// A weight that is a sum of columns with factors, such as "time + 0.02*toll".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/decimals.hpp"
#include "io/bytes/numbers.hpp"

namespace runnel::detail::io {

struct Formula {
  /// Empty unless the text has an operator, and names a column. A minus needs a space before it or
  /// to come first, since names have hyphens.
  [[nodiscard]] static std::optional<Formula> parse(std::string_view text);

  /// value_of(i) is that of names[i]. Decimals are exact, and a link that any column closes is
  /// closed.
  [[nodiscard]] double evaluate(const auto& value_of) const {
    double sum = constant;
    bool is_closed = false;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const double value = value_of(i);
      is_closed = is_closed || value == infinity;
      sum = apsp::decimal_sum(sum, apsp::decimal_product(factors[i], value));
    }
    return is_closed ? infinity : sum;
  }

  std::vector<std::string> names;
  std::vector<double> factors;
  double constant = 0;
};

}  // namespace runnel::detail::io
