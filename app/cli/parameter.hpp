// What a command takes on the command line, described as data. The parser and the help both read
// these descriptions, so a command needs to know of neither.
#pragma once

#include <array>
#include <cfloat>
#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace runnel::cli {

/// A flag such as "--output", or an operand such as "GRAPH".
struct Parameter {
  std::string name;
  std::string short_name;                ///< Such as "-o"; most have none.
  std::vector<std::string> value_names;  ///< One for each word that follows a flag.
  std::string help;                      ///< The help leaves out a parameter that has none.
  bool required = false;
  bool takes_the_rest = false;  ///< A last operand, of any number of words.
  /// Called with the words of each occurrence, in order. Throws InputError for a bad one.
  std::function<void(std::span<const std::string>)> store;

  [[nodiscard]] bool is_operand() const { return !name.starts_with('-'); }
};

/// Empty unless the word is a whole number in that range.
[[nodiscard]] std::optional<std::int64_t> whole_number(const std::string& word, std::int64_t least,
                                                       std::int64_t most);

[[nodiscard]] Parameter required(Parameter parameter);
[[nodiscard]] Parameter with_short_name(std::string short_name, Parameter parameter);
[[nodiscard]] std::vector<Parameter> joined(std::initializer_list<std::vector<Parameter>> groups);

// Each of these stores into `target`, which must outlive it and is left alone if it is not given.

[[nodiscard]] Parameter operand(std::string name, std::string help, std::string& target);
[[nodiscard]] Parameter list_operand(std::string name, std::string help,
                                     std::vector<std::string>& target);
[[nodiscard]] Parameter switch_flag(std::string name, std::string help, bool& target);
[[nodiscard]] Parameter text_flag(std::string name, std::string value_name, std::string help,
                                  std::string& target);
/// Collects the words of every occurrence.
[[nodiscard]] Parameter list_flag(std::string name, std::vector<std::string> value_names,
                                  std::string help, std::vector<std::string>& target);
/// Takes any finite number.
[[nodiscard]] Parameter number_flag(std::string name, std::string value_name, std::string help,
                                    double& target);
[[nodiscard]] Parameter number_flag(std::string name, std::string value_name, std::string help,
                                    std::optional<double>& target, double least = -DBL_MAX,
                                    double most = DBL_MAX);
/// Takes two whole numbers, as in 2x4.
[[nodiscard]] Parameter sides_flag(std::string name, std::string value_name, std::string help,
                                   std::array<int, 2>& target, std::array<int, 2> least, int most);
/// Takes bytes, as in 4096, 512M, 1.5GiB or 4GB. Only the last of those counts in thousands.
[[nodiscard]] Parameter size_flag(std::string name, std::string help, std::int64_t& target);

[[nodiscard]] Parameter integer_parameter(std::string name, std::string help, std::int64_t least,
                                          std::int64_t most,
                                          std::function<void(std::int64_t)> accept);

template <std::integral Integer>
[[nodiscard]] Parameter integer_flag(std::string name, std::string help, Integer& target,
                                     std::int64_t least = 0,
                                     std::int64_t most = std::numeric_limits<int>::max()) {
  return integer_parameter(std::move(name), std::move(help), least, most,
                           [&target](std::int64_t value) { target = static_cast<Integer>(value); });
}

/// `accept` receives the index of the word that was given.
[[nodiscard]] Parameter word_parameter(std::string name, std::string help,
                                       std::vector<std::string> words,
                                       std::function<void(std::size_t)> accept);

template <typename Value>
using Choices = std::vector<std::pair<std::string, Value>>;

/// Values of one of the library's enumerations, under the names that it gives them.
template <typename Value>
[[nodiscard]] Choices<Value> named(std::initializer_list<Value> values) {
  Choices<Value> choices;
  for (const Value value : values) choices.emplace_back(to_string(value), value);
  return choices;
}

/// A flag or an operand that takes one of a few words, each of which stands for a value.
template <typename Value, typename Target>
[[nodiscard]] Parameter choice(std::string name, std::string help, Target& target,
                               const Choices<Value>& choices) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& entry : choices) words.push_back(entry.first);
  return word_parameter(std::move(name), std::move(help), std::move(words),
                        [&target, choices](std::size_t index) { target = choices[index].second; });
}

}  // namespace runnel::cli
