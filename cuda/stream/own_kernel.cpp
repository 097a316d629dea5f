// Only the names of a kernel's parameters are read from its text. Their types come from the
// compiler, which is asked for the symbol of a template that takes them as its arguments. So
// macros, typedefs and the layout of structs need no reading of ours.
#include "cuda/stream/own_kernel.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "runnel/error.hpp"
#include "stream/language/vocabulary.hpp"
#include "stream/source_words.hpp"

namespace runnel::detail::cuda {
namespace {

using stream::has_word;
using Words = std::span<const std::string_view>;
using ArgumentKind = stream::ProgramArgument::Kind;

/// NVRTC has no headers of the host's, so this stands for what device code takes from them.
constexpr std::string_view standard_names = R"(
using int8_t = signed char; using int16_t = short; using int32_t = int; using int64_t = long long;
using uint8_t = unsigned char; using uint16_t = unsigned short; using uint32_t = unsigned;
using uint64_t = unsigned long long; using uint = unsigned;
namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::size_t;
}
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295u
#define FLT_MAX 3.402823466e38f
#define FLT_MIN 1.175494351e-38f
#define FLT_EPSILON 1.192092896e-7f
#define DBL_MAX 1.7976931348623157e308
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define M_PI 3.14159265358979323846
template <typename Type, unsigned long... Numbers> __global__ void rn_describe() {}
#line 1
)";

bool is_name(std::string_view word) {
  return stream::is_word_character(word.front()) && !stream::is_digit(word.front());
}

/// Just past the bracket that closes the one at `open`.
Words::iterator past_brackets(Words::iterator open, Words::iterator end) {
  for (int depth = 0; open != end;) {
    const char first = open++->front();
    depth += first == '(' || first == '{' || first == '['   ? 1
             : first == ')' || first == '}' || first == ']' ? -1
                                                            : 0;
    if (depth <= 0) break;
  }
  return open;
}

/// The declarations among some words, each with its body or its semicolon. A namespace, or an
/// `extern "C"` block, gives those inside it.
std::vector<Words> declarations_in(Words words) {
  std::vector<Words> found;
  for (auto first = words.begin(), word = first; word != words.end();) {
    const Words head(first, word);
    const bool opens_scope =
        *word == "{" && (has_word(head, "namespace") || (head.size() == 2 && head[0] == "extern"));
    if (opens_scope || *word == "}" || (word->starts_with('#') && head.empty())) {
      first = ++word;
      continue;
    }
    const bool is_type =
        has_word(head, "struct") || has_word(head, "typedef") || has_word(head, "=");
    const bool is_last =
        *word == ";" || (*word == "{" && !head.empty() &&
                         (head.back() == ")" || (!is_type && has_word(head, "("))));
    word = past_brackets(word, words.end());
    if (is_last) found.emplace_back(std::exchange(first, word), word);
  }
  return found;
}

/// The names that `float a, *b, c[4] = {}` or a list of parameters declares.
std::vector<std::string> declared_names(Words words) {
  std::vector<std::string> names;
  std::string_view name;
  bool is_in_value = false;
  int angles = 0;
  for (auto word = words.begin(); word != words.end(); word = past_brackets(word, words.end())) {
    is_in_value |= *word == "=";
    if (!is_in_value) angles += *word == "<" ? 1 : *word == ">" ? -1 : 0;
    if (!is_in_value && is_name(*word)) name = *word;
    if (*word != "," || angles > 0) continue;
    names.emplace_back(name);
    is_in_value = false;
  }
  if (!name.empty()) names.emplace_back(name);
  return names;
}

/// Those between the first brackets that are no attribute's, and the name before them.
std::pair<std::string_view, Words> function_of(Words declaration) {
  for (auto word = declaration.begin();
       word != declaration.end() && *word != "=" && *word != "{";) {
    const auto next = past_brackets(word, declaration.end());
    if (*word == "(" && word != declaration.begin() && !word[-1].starts_with("__") &&
        word[-1] != "alignas") {
      return {word[-1], {word + 1, std::max(word + 1, next - 1)}};
    }
    word = next;
  }
  return {};
}

/// The parts of "a, b<c, d>, e".
std::vector<std::string> split_types(std::string_view list) {
  std::vector<std::string> types(list.empty() ? 0 : 1);
  for (int depth = 0; const char letter : list) {
    depth += letter == '<' || letter == '(' ? 1 : letter == '>' || letter == ')' ? -1 : 0;
    if (letter == ',' && depth == 0) {
      types.emplace_back();
    } else if (letter != ' ' || !types.back().empty()) {
      types.back() += letter;
    }
  }
  return types;
}

/// The arguments of an rn_describe.
std::string described(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string text = name ? name.get() : "<>";
  return text.substr(text.find('<') + 1, text.rfind('>') - text.find('<') - 1);
}

bool remove_suffix(std::string& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.resize(text.size() - suffix.size());
  return true;
}

/// A number, or one of CUDA's or our prelude's vectors or matrices of them.
std::optional<StreamField> field_of(const std::string& type) {
  using enum ElementType;
  static const std::map<std::string, ElementType, std::less<>> numbers{
      {"bool", u8},           {"char", i8},
      {"signed char", i8},    {"unsigned char", u8},
      {"uchar", u8},          {"short", i16},
      {"ushort", u16},        {"unsigned short", u16},
      {"int", i32},           {"unsigned int", u32},
      {"uint", u32},          {"long", i64},
      {"long long", i64},     {"longlong", i64},
      {"unsigned long", u64}, {"ulong", u64},
      {"ulonglong", u64},     {"unsigned long long", u64},
      {"float", f32},         {"double", f64}};
  std::string number = type;
  Extents axes;
  if (type.starts_with("glsl::Matrix<"))
    return StreamField{.type = type, .axes = Extents(2, type[13] - '0')};
  if (type.starts_with("glsl::Vector<"))
    number = type.substr(13, type.find(',') - 13) + type[type.size() - 2];
  if (number.back() >= '2' && number.back() <= '4') {
    axes = {number.back() - '0'};
    number.pop_back();
  }
  const auto found = numbers.find(number);
  if (found == numbers.end()) return std::nullopt;
  return StreamField{.type = type, .word_type = found->second, .axes = axes};
}

class KernelReader {
 public:
  KernelReader(const KernelSource& source, int capability)
      : source_(source),
        capability_(capability),
        words_(stream::source_words(source.text)),
        declarations_(declarations_in(words_)) {
    text_ = std::string(standard_names) + device_text();
  }

  OwnKernel read(std::string name) && {
    std::vector<std::string> names = declared_names(choose(name));
    if (names == std::vector<std::string>{"void"}) names.clear();
    const std::vector<std::string> constants = unset_constants();
    std::vector<std::string> expressions{"&" + name};
    for (const std::string& constant : constants) expressions.push_back("&" + constant);
    expressions.push_back(fmt::format("&rn_describe<decltype({})>", name));
    for (const std::string& constant : constants)
      expressions.push_back(fmt::format("&rn_describe<decltype({})>", constant));
    CompiledSource compiled = compile(expressions);

    const std::string signature = described(compiled.symbols[constants.size() + 1]);
    const std::size_t open = signature.find('(');
    const std::vector<std::string> types =
        split_types(signature.substr(open + 1, signature.rfind(')') - open - 1));
    if (types.size() != names.size())
      fail(fmt::format("a macro hides the names of the parameters of '{}'", name));
    for (std::size_t i = 0; i < names.size(); ++i) add_argument(names[i], types[i]);
    for (std::size_t i = 0; i < constants.size(); ++i)
      add_argument(constants[i], described(compiled.symbols[constants.size() + 2 + i]));
    compiled.symbols.resize(constants.size() + 1);
    return {std::move(compiled), std::move(own_)};
  }

 private:
  [[noreturn]] void fail(const std::string& cause, std::vector<Remedy> remedies = {}) const {
    throw InputError(source_.file + ": " + cause, std::move(remedies));
  }

  [[nodiscard]] CompiledSource compile(const std::vector<std::string>& expressions) const {
    const std::filesystem::path folder = std::filesystem::absolute(source_.file).parent_path();
    return compile_source(
        text_, capability_,
        {"-I" + folder.string(), "-I" + toolkit_headers(), "-I" + toolkit_headers() + "/cccl"},
        expressions);
  }

  /// Whether the word is among them, or a macro that stands for it is.
  [[nodiscard]] bool is_marked(Words declaration, std::string_view mark) const {
    return has_word(declaration, mark) || std::ranges::any_of(words_, [&](std::string_view line) {
             if (!line.starts_with('#') || line.find(mark) == std::string_view::npos) return false;
             const stream::SourceWords macro = stream::source_words(line.substr(1));
             return macro.size() > 2 && macro[0] == "define" && has_word(declaration, macro[1]);
           });
  }

  /// The text with blanks for the host's functions and headers, which NVRTC cannot compile.
  [[nodiscard]] std::string device_text() const {
    std::string text = source_.text;
    const auto blank = [&](std::string_view word) {
      const auto first = text.begin() + (word.data() - source_.text.data());
      std::replace_if(
          first, first + std::ssize(word), [](char letter) { return letter != '\n'; }, ' ');
    };
    for (const std::string_view word : words_) {
      const std::size_t open = word.find('<');
      if (!word.starts_with('#') || open == std::string_view::npos ||
          word.substr(0, open).find("include") == std::string_view::npos)
        continue;
      const auto names_it = [&](const char* start) {
        return word.substr(open + 1).starts_with(start);
      };
      if (std::ranges::none_of(
              std::array{"cuda/", "cuda_fp", "cuda_bf", "cuda_pipeline", "cub/",
                         "cooperative_groups", "mma.h", "math_constants.h", "curand_kernel.h"},
              names_it)) {
        blank(word);
      }
    }
    for (const Words declaration : declarations_) {
      const auto is_kept = [&](const char* mark) { return is_marked(declaration, mark); };
      const std::string_view first = declaration.front();
      if (function_of(declaration).first.empty() || first == "typedef" || first == "using" ||
          first == "static_assert" ||
          has_word({declaration.begin(), std::ranges::find(declaration, "{")}, "constexpr") ||
          std::ranges::any_of(std::array{"__global__", "__device__", "__constant__"}, is_kept)) {
        continue;
      }
      for (const std::string_view word : declaration) {
        if (!word.starts_with('#')) blank(word);
      }
    }
    return text;
  }

  /// The parameters of the kernel of that name, which may be such as `ns::blur<16>`, or else of the
  /// only one.
  Words choose(std::string& name) {
    std::map<std::string_view, Words> kernels;
    for (const Words declaration : declarations_) {
      if (declaration.back() == "}" && is_marked(declaration, "__global__"))
        kernels[function_of(declaration).first] = declaration;
    }
    if (kernels.empty()) fail("there is no __global__ function");
    const bool is_named = !name.empty();
    if (!is_named && kernels.size() == 1) name = kernels.begin()->first;
    const std::string plain = name.substr(0, name.find('<'));
    const auto found = kernels.find(plain.substr(plain.rfind(':') + 1));
    if (found == kernels.end()) {
      std::vector<Remedy> remedies;
      remedies.reserve(kernels.size());
      for (const auto& [other, declaration] : kernels)
        remedies.push_back({"kernel", std::string(other)});
      fail(is_named ? fmt::format("there is no kernel '{}'", name) : "there are several kernels",
           remedies);
    }
    const Words kernel = found->second;
    if (kernel.front() == "template" && plain == name) {
      fail(fmt::format("'{}' is a template, so name it with its arguments", name),
           {{"kernel", fmt::format("'{}<...>'", name)}});
    }
    const auto has_run = [&](std::initializer_list<std::string_view> run) {
      return !std::ranges::search(kernel, run).empty();
    };
    own_.name = name;
    own_.uses_y =
        stream::reads_y(kernel, "blockIdx") || std::ranges::any_of(declarations_, [](Words other) {
          return !has_word(other, "__global__") && stream::reads_y(other, "blockIdx");
        });
    own_.takes_shared_bytes =
        has_run({"extern", "__shared__"}) || std::ranges::any_of(declarations_, [](Words other) {
          return other.front() == "extern" && other.back() == ";" && has_word(other, "__shared__");
        });
    return function_of(kernel).second;
  }

  /// The host's code would have filled these.
  [[nodiscard]] std::vector<std::string> unset_constants() const {
    std::vector<std::string> names;
    for (const Words declaration : declarations_) {
      if (declaration.back() != ";" || !has_word(declaration, "__constant__") ||
          has_word(declaration, "="))
        continue;
      for (const std::string& name : declared_names(declaration)) names.push_back(name);
    }
    return names;
  }

  void add_argument(const std::string& name, std::string type) {
    const bool is_buffer = remove_suffix(type, "*");
    const bool is_const = remove_suffix(type, " const");
    const std::size_t first = own_.values.size();
    const std::int64_t bytes = add_value(name, type, 0);
    for (stream::SourceValue& value : std::span(own_.values).subspan(first)) {
      value.argument = own_.arguments.size();
      value.stride = bytes;
      value.length = is_buffer ? 0 : 1;
    }
    own_.arguments.push_back({!is_buffer ? ArgumentKind::constant
                              : is_const ? ArgumentKind::read
                                         : ArgumentKind::written,
                              bytes});
  }

  /// Adds what a type is made of, and returns its size.
  std::int64_t add_value(const std::string& name, std::string type, std::int64_t offset) {
    Extents sizes;
    for (; type.ends_with(']'); type.erase(type.rfind('[')))
      sizes.insert(sizes.begin(), std::stoll(type.substr(type.rfind('[') + 1)));
    while (remove_suffix(type, " ") || remove_suffix(type, "const") ||
           remove_suffix(type, "volatile")) {
    }
    const std::size_t first = own_.values.size();
    std::int64_t bytes = 0;
    if (const std::optional<StreamField> field = field_of(type)) {
      stream::SourceValue& value = own_.values.emplace_back(name, *field);
      const std::int64_t count = count_of(field->axes);
      const std::int64_t side =
          field->axes.size() == 2 ? field->axes[0] : 1;  // A matrix is given row by row.
      for (std::int64_t i = 0; i < count; ++i)
        value.offsets.push_back(offset +
                                (i % side * side + i / side) * element_size(field->word_type));
      bytes = count * element_size(field->word_type);
    } else {
      bytes = add_members(name, type, offset);
    }
    for (stream::SourceValue& value : std::span(own_.values).subspan(first)) {
      const std::vector<std::int64_t> one = value.offsets;
      for (std::int64_t element = 1; element < count_of(sizes); ++element) {
        for (const std::int64_t place : one) value.offsets.push_back(place + element * bytes);
      }
      value.field.axes.insert(value.field.axes.begin(), sizes.begin(), sizes.end());
    }
    return bytes * count_of(sizes);
  }

  /// The names of the data members of a struct that this file defines.
  [[nodiscard]] std::vector<std::string> members_of(std::string_view type) const {
    std::vector<std::string> names;
    for (const Words declaration : declarations_) {
      const auto open = std::ranges::find(declaration, "{");
      const auto close = past_brackets(open, declaration.end());
      const Words head(declaration.begin(), open);
      if (open == declaration.end() || !has_word(head, "struct") ||
          !function_of(declaration).first.empty() ||
          (!has_word(head, type) && !has_word({close, declaration.end()}, type))) {
        continue;
      }
      for (const Words member : declarations_in({open + 1, std::max(open + 1, close - 1)})) {
        if (!function_of(member).first.empty() || has_word(member, "static") ||
            has_word(member, "using"))
          continue;
        for (const std::string& name : declared_names(member)) names.push_back(name);
      }
    }
    return names;
  }

  std::int64_t add_members(const std::string& name, const std::string& type, std::int64_t offset) {
    const std::vector<std::string> members =
        members_of(std::string_view(type).substr(type.rfind(':') + 1));
    if (members.empty()) {
      fail(
          fmt::format("'{}' is of type {}, and an array holds numbers, their vectors, or this "
                      "file's structs of them",
                      name, type));
    }
    std::vector<std::string> expressions;
    expressions.reserve(members.size());
    for (const std::string& member : members) {
      expressions.push_back(
          fmt::format("&rn_describe<decltype({0}::{1}), __INTADDR__(&(({0}*)0)->{1}), sizeof({0})>",
                      type, member));
    }
    const std::vector<std::string> symbols = compile(expressions).symbols;
    std::vector<std::string> facts;
    for (std::size_t i = 0; i < members.size(); ++i) {
      facts = split_types(described(symbols[i]));
      add_value(name + "." + members[i], facts.at(0), offset + std::stoll(facts.at(1)));
    }
    return std::stoll(facts.at(2));
  }

  const KernelSource& source_;
  int capability_;
  stream::SourceWords words_;
  std::vector<Words> declarations_;
  std::string text_;
  stream::OwnProgram own_;
};

}  // namespace

OwnKernel compile_own_kernel(const KernelSource& source, std::string_view name, int capability) {
  return KernelReader(source, capability).read(std::string(name));
}

}  // namespace runnel::detail::cuda
