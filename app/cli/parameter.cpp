#include "cli/parameter.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "common/wording.hpp"
#include "io/bytes/text.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

using Words = std::span<const std::string>;

[[noreturn]] void refuse(std::string_view name, std::string_view wanted, std::string_view word) {
  throw InputError(fmt::format("{} must be {}, not '{}'", name, wanted, word));
}

/// CLI11's ranges let NaN pass, and it is all that an empty one does.
CLI::Validator between(long double least, long double most) {
  return CLI::Range(least, most) & !CLI::Range(1.0, 0.0);
}

/// A parameter that takes one word.
Parameter single(std::string name, std::string value_name, std::string help,
                 std::function<void(const std::string&)> accept) {
  return {.name = std::move(name),
          .value_names = {std::move(value_name)},
          .help = std::move(help),
          .store = [accept = std::move(accept)](Words words) { accept(words.front()); }};
}

template <typename Target>
Parameter bounded_number(std::string name, std::string value_name, std::string help, Target& target,
                         double least, double most) {
  const std::string wanted =
      most < DBL_MAX ? fmt::format("from {} to {}", least, most) : "a number";
  auto accept = [=, &target](const std::string& word) {
    if (!between(least, most)(word).empty()) refuse(name, wanted, word);
    target = std::strtod(word.c_str(), nullptr);
  };
  return single(std::move(name), std::move(value_name), std::move(help), std::move(accept));
}

/// In bytes, or 0 if it is no size. Those of CLI11 have no fractions, or keep only six digits.
double parse_size(const std::string& word) {
  const std::size_t digits = std::min(word.find_first_not_of("0123456789."), word.size());
  if (!CLI::Number(word.substr(0, digits)).empty()) return 0;
  const double number = std::strtod(word.c_str(), nullptr);
  const std::string unit = detail::io::lower_case(detail::io::trim(word.substr(digits)));
  if (unit.empty() || unit == "b") return number;
  const std::size_t prefix = std::string_view("kmgt").find(unit.front());
  const std::string rest = unit.substr(1);
  if (prefix == std::string_view::npos || !detail::io::is_one_of(rest, {"", "b", "i", "ib"}))
    return 0;
  return number * std::pow(rest == "b" ? 1000 : 1024, prefix + 1);
}

}  // namespace

std::optional<std::int64_t> whole_number(const std::string& word, std::int64_t least,
                                         std::int64_t most) {
  // As an integer, CLI11 would take 010 for octal.
  const bool is_whole =
      std::ranges::all_of(word.substr(word.starts_with('-')), detail::io::is_digit);
  if (!is_whole || !between(least, most)(word).empty()) return std::nullopt;
  return std::stoll(word);
}

Parameter required(Parameter parameter) {
  parameter.required = true;
  return parameter;
}

Parameter with_short_name(std::string short_name, Parameter parameter) {
  parameter.short_name = std::move(short_name);
  return parameter;
}

std::vector<Parameter> joined(std::initializer_list<std::vector<Parameter>> groups) {
  std::vector<Parameter> all;
  for (const auto& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Parameter operand(std::string name, std::string help, std::string& target) {
  std::string value_name = name;
  return text_flag(std::move(name), std::move(value_name), std::move(help), target);
}

Parameter list_operand(std::string name, std::string help, std::vector<std::string>& target) {
  std::string value_name = name;
  Parameter parameter =
      list_flag(std::move(name), {std::move(value_name)}, std::move(help), target);
  parameter.takes_the_rest = true;
  return parameter;
}

Parameter switch_flag(std::string name, std::string help, bool& target) {
  return {.name = std::move(name), .help = std::move(help), .store = [&target](Words) {
            target = true;
          }};
}

Parameter text_flag(std::string name, std::string value_name, std::string help,
                    std::string& target) {
  // An unset shell variable leaves an empty word, or the next flag in the place of this one's
  // value.
  auto accept = [name, value_name, &target](const std::string& word) {
    if (word.empty()) throw InputError(name + " is empty");
    if (name.starts_with("--") && word.starts_with("--")) {
      throw InputError(fmt::format("{} needs {} before {}", name, value_name, word));
    }
    target = word;
  };
  return single(std::move(name), std::move(value_name), std::move(help), std::move(accept));
}

Parameter list_flag(std::string name, std::vector<std::string> value_names, std::string help,
                    std::vector<std::string>& target) {
  return {
      .name = std::move(name),
      .value_names = std::move(value_names),
      .help = std::move(help),
      .store = [&target](Words words) { target.insert(target.end(), words.begin(), words.end()); }};
}

Parameter number_flag(std::string name, std::string value_name, std::string help, double& target) {
  return bounded_number(std::move(name), std::move(value_name), std::move(help), target, -DBL_MAX,
                        DBL_MAX);
}

Parameter number_flag(std::string name, std::string value_name, std::string help,
                      std::optional<double>& target, double least, double most) {
  return bounded_number(std::move(name), std::move(value_name), std::move(help), target, least,
                        most);
}

Parameter size_flag(std::string name, std::string help, std::int64_t& target) {
  auto accept = [name, &target](const std::string& word) {
    const double bytes = parse_size(word);
    if (bytes < 1 || bytes >= 0x1p63) refuse(name, "a size such as 512M or 4GB", word);
    target = static_cast<std::int64_t>(bytes);
  };
  return single(std::move(name), "SIZE", std::move(help), std::move(accept));
}

Parameter integer_parameter(std::string name, std::string help, std::int64_t least,
                            std::int64_t most, std::function<void(std::int64_t)> accept) {
  auto check = [name, least, most, accept = std::move(accept)](const std::string& word) {
    const std::optional<std::int64_t> value = whole_number(word, least, most);
    if (!value) refuse(name, fmt::format("a whole number from {} to {}", least, most), word);
    accept(*value);
  };
  return single(std::move(name), "N", std::move(help), std::move(check));
}

Parameter sides_flag(std::string name, std::string value_name, std::string help,
                     std::array<int, 2>& target, std::array<int, 2> least, int most) {
  auto accept = [=, &target](const std::string& word) {
    const std::size_t cross = word.find('x');
    const auto first = whole_number(word.substr(0, cross), least[0], most);
    const auto second = whole_number(word.substr(cross + 1), least[1], most);
    if (cross == std::string::npos || !first || !second) {
      refuse(name,
             fmt::format("{0}, from {1}x{2} to {3}x{3}", value_name, least[0], least[1], most),
             word);
    }
    target = {static_cast<int>(*first), static_cast<int>(*second)};
  };
  return single(std::move(name), std::move(value_name), std::move(help), std::move(accept));
}

Parameter word_parameter(std::string name, std::string help, std::vector<std::string> words,
                         std::function<void(std::size_t)> accept) {
  std::string value_name = fmt::format("{}", fmt::join(words, "|"));
  auto check = [name, words = std::move(words),
                accept = std::move(accept)](const std::string& word) {
    if (!CLI::IsMember(words)(word).empty()) refuse(name, alternatives(words), word);
    accept(static_cast<std::size_t>(std::ranges::find(words, word) - words.begin()));
  };
  return single(std::move(name), std::move(value_name), std::move(help), std::move(check));
}

}  // namespace runnel::cli
