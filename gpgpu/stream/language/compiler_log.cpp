// The logs look like this:
//   Mesa             0:12(5): error: `x' undeclared
//   NVIDIA's OpenGL  0(12) : error C1008: undefined variable "x"
//   glslang, AMD     ERROR: 0:12: 'x' : undeclared identifier
//   NVRTC            name(12): error: identifier "x" is undefined
//   GCC and Clang    name:12:5: error: 'x' was not declared in this scope
#include "stream/language/compiler_log.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/core.h>

#include "stream/language/names.hpp"
#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

constexpr int first_label = 10'000;
constexpr int labels_per_line = 3;
constexpr std::size_t nowhere = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

struct Complaint {
  int line = 0;
  std::string cause;
};

/// The user's line for the first label or number in `location`, or 0.
int labelled_line(std::string_view location, Compiled how) {
  for (std::size_t place = 0; place < location.size(); ++place) {
    if (location[place] != ':' && location[place] != '(') continue;
    int label = 0;
    std::from_chars(location.data() + place + 1, location.data() + location.size(), label);
    if (how == Compiled::as_it_stands && label > 0) return label;
    if (label >= first_label) return (label - first_label) / labels_per_line;
  }
  return 0;
}

std::optional<Complaint> read_error(std::string_view line, Compiled how) {
  constexpr std::string_view leading_mark = "ERROR: ";
  const std::size_t mark =
      line.starts_with(leading_mark) ? leading_mark.size() : line.find(" error");
  const std::size_t colon = line.find(": ", mark);
  if (colon == nowhere) return std::nullopt;
  const int user_line = labelled_line(line.substr(0, colon), how);
  if (user_line == 0) return std::nullopt;
  return Complaint{user_line, std::string(trimmed(line.substr(colon + 2)))};
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t place = text.find(from); place != nowhere;
       place = text.find(from, place + to.size())) {
    text.replace(place, from.size(), to);
  }
}

/// NVRTC names the templates behind GLSL's types.
void restore_type_names(std::string& text) {
  for (int size = 2; size <= 4; ++size) {
    for (const auto& [scalar, vector] : {std::pair{"float", "vec"},
                                         {"int", "ivec"},
                                         {"uint", "uvec"},
                                         {"unsigned int", "uvec"},
                                         {"bool", "bvec"}}) {
      replace_all(text, fmt::format("Vector<{}, {}>", scalar, size),
                  fmt::format("{}{}", vector, size));
    }
    replace_all(text, fmt::format("Matrix<{}>", size), fmt::format("mat{}", size));
  }
}

std::string in_user_names(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = std::ranges::find_if_not(text, is_word_character) - text.begin();
    std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
    text.remove_prefix(word.size());
    if (length > 0 && text.starts_with("::")) {
      text.remove_prefix(2);
      continue;
    }
    if (word.starts_with(user_prefix)) word.remove_prefix(user_prefix.size());
    result += word;
  }
  restore_type_names(result);
  return result;
}

}  // namespace

int line_label(int user_line) {
  return first_label + user_line * labels_per_line + 1;
}

InputError compile_error(const std::string& file, Backend backend, std::string_view log,
                         Compiled how) {
  const auto refusal = [&](const std::string& place, std::string_view cause) {
    return InputError(
        fmt::format("{}: {} refused this: {}", place, to_string(backend),
                    how == Compiled::translated ? in_user_names(cause) : std::string(cause)));
  };
  for (std::string_view rest = log; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    std::optional<Complaint> error = read_error(line, how);
    if (!error) continue;
    // NVRTC goes on with the types of a call or an operator that it could not match.
    const std::string_view next = trimmed(rest.substr(0, rest.find('\n')));
    if (next.starts_with("argument types") || next.starts_with("operand types")) {
      error->cause.append("; ").append(next);
    }
    return refusal(fmt::format("{}:{}", file, error->line), error->cause);
  }
  return refusal(file, trimmed(log));
}

}  // namespace runnel::detail::stream
