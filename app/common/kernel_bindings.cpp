#include "common/kernel_bindings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <optional>
#include <ranges>
#include <string_view>
#include <utility>

#include "runnel/array_io.hpp"
#include "runnel/error.hpp"

namespace runnel::common {
namespace {

constexpr std::string_view iterator_prefix = "iter:";

using Names = std::vector<std::string>;
using Numbers = std::vector<double>;

Names field_names(const std::vector<KernelParameter>& parameters) {
  Names names;
  for (const KernelParameter& parameter : parameters) {
    for (const StreamField& field : parameter.type.fields) {
      names.push_back(parameter.name_of(field));
    }
  }
  return names;
}

/// What comes before the '=', or nothing if that could only be part of a path.
std::string name_in(const std::string& word) {
  const auto end = std::ranges::find_if_not(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
  });
  return end != word.end() && *end == '=' ? std::string(word.begin(), end) : "";
}

/// `role` is "input" or "output".
Bindings bind_names(const KernelProgram& program, std::string_view role, const Names& names,
                    std::span<const std::string> words) {
  const std::string known = names.empty()
                                ? fmt::format("It has no {}s.", role)
                                : fmt::format("Its {}s are: {}", role, fmt::join(names, ", "));
  Bindings bindings;
  for (const std::string& word : words) {
    std::string name = name_in(word);
    const std::string value = name.empty() ? word : word.substr(name.size() + 1);
    if (name.empty() && names.size() != 1) {
      throw InputError(fmt::format("say which {} of {} is meant, as NAME={}\n{}", role,
                                   program.name(), word, known));
    }
    if (name.empty()) name = names.front();
    if (std::ranges::count(names, name) == 0) {
      throw InputError(fmt::format("{} has no {} '{}'\n{}", program.name(), role, name, known));
    }
    if (value.empty()) throw InputError(fmt::format("'{}' is bound to nothing", name));
    if (!bindings.emplace(name, value).second) {
      throw InputError(fmt::format("'{}' is bound twice", name));
    }
  }
  return bindings;
}

/// Empty unless all of the text is numbers with commas between them.
template <typename Number>
std::vector<Number> parse_list(std::string_view text) {
  std::vector<Number> numbers;
  for (const auto part : std::views::split(text, ',')) {
    std::string_view digits(part.begin(), part.end());
    while (digits.starts_with(' ') || digits.starts_with('+')) digits.remove_prefix(1);
    const char* const end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, numbers.emplace_back());
    if (error != std::errc() || stop != end) return {};
  }
  return numbers;
}

KernelInput parse_iterator(const KernelParameter& parameter, const std::string& text) {
  const StreamType& type = parameter.type;
  if (!parameter.takes_iterator()) {
    throw InputError(
        fmt::format("'{}' cannot be an iterator: only a kernel's 'in' scalars and vectors can",
                    parameter.name));
  }
  const auto value_of = [&](std::string_view part) {
    const Numbers numbers = parse_list<double>(part);
    if (numbers.size() != type.layout.size()) {
      throw InputError(
          fmt::format("{}={}: an iterator is iter:FIRST:STEP, where both are of type {}",
                      parameter.name, text, type.name));
    }
    return parameter.array_of(type.fields.front(), numbers);
  };
  const std::string_view parts = std::string_view(text).substr(iterator_prefix.size());
  const std::size_t colon = parts.find(':');
  return {.arrays = {value_of(parts.substr(0, colon)),
                     value_of(colon == std::string_view::npos ? "" : parts.substr(colon + 1))},
          .is_iterator = true};
}

bool could_be_file(const std::string& text) {
  std::error_code ignored;
  return text == "-" || text.ends_with(".npy") || std::filesystem::exists(text, ignored);
}

}  // namespace

Bindings bind_inputs(const KernelProgram& program, std::span<const std::string> words) {
  const Names outputs = field_names(program.outputs());
  for (const std::string& word : words) {
    if (std::ranges::count(outputs, name_in(word)) == 0) continue;
    throw InputError(fmt::format("'{}' is an output of {}", name_in(word), program.name()),
                     {{"output", word}});
  }
  Bindings bindings = bind_names(program, "input", field_names(program.inputs()), words);
  for (const KernelParameter& parameter : program.inputs()) {
    for (const std::string& name : field_names({parameter})) {
      if (bindings.contains(name)) continue;
      throw InputError(
          fmt::format("{0}:{1}: nothing is bound to '{2}'\nAdd {2}=NUMBERS or {2}=FILE.npy",
                      program.source.file, parameter.line, name));
    }
  }
  return bindings;
}

Bindings bind_outputs(const KernelProgram& program, std::span<const std::string> words) {
  return bind_names(program, "output", field_names(program.outputs()), words);
}

KernelInput load_input(const KernelParameter& parameter, const Bindings& bindings, int threads,
                       const Monitor& monitor, const std::map<std::string, Array>& ready) {
  std::vector<Array> arrays;
  for (const StreamField& field : parameter.type.fields) {
    const std::string name = parameter.name_of(field);
    if (ready.contains(name)) {
      arrays.push_back(ready.at(name));
      continue;
    }
    const std::string& text = bindings.at(name);
    if (text.starts_with(iterator_prefix)) return parse_iterator(parameter, text);
    if (const Numbers numbers = parse_list<double>(text); !numbers.empty()) {
      arrays.push_back(parameter.array_of(field, numbers));
    } else if (could_be_file(text)) {
      arrays.push_back(read_array(text, field.word_type, threads, monitor));
    } else {
      throw InputError(
          fmt::format("{}={}: this is neither numbers, nor an iterator, nor a file", name, text));
    }
  }
  return {std::move(arrays)};
}

Numbers parse_numbers(std::string_view text) {
  return parse_list<double>(text);
}

Extents parse_shape(const std::string& text) {
  Extents shape = parse_list<std::int64_t>(text);
  if (shape.empty() || shape.size() > most_stream_axes || std::ranges::min(shape) < 0) {
    throw InputError(
        fmt::format("--shape must be one to four sizes, such as 480,640, not '{}'", text));
  }
  return shape;
}

}  // namespace runnel::common
