// Most tokens pass through as they are, because the prelude teaches C++ GLSL's types and functions.
// This file spells the few things that no library could: literals, swizzles, arrays, constructors
// of structs, and parameters that are copied out.
#include "stream/language/translate.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include <fmt/format.h>

#include "stream/language/compiler_log.hpp"
#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

/// Lets a gather array take an int or a uint, and keeps C++ from taking a float.
constexpr std::string_view array_index_functions =
    "\nint rn_array_index(int rn_value) { return rn_value; }"
    "\nint rn_array_index(uint rn_value) { return rn_value > 2147483647u ? 2147483647 : "
    "int(rn_value); }";

std::string cuda_spelling(const Token& token) {
  const std::string& text = token.text;
  switch (token.kind) {
    case TokenKind::builtin: return token.is("not") ? "glsl::logical_not" : "glsl::" + text;
    case TokenKind::fraction: return text.ends_with('f') || text.ends_with('F') ? text : text + "f";
    case TokenKind::integer: {
      // With no suffix, a GLSL literal is an int whatever its top bit. C++ would widen it.
      const bool has_suffix = text.ends_with('u') || text.ends_with('U');
      const bool fits = integer_value(text) <= unsigned{std::numeric_limits<int>::max()};
      return has_suffix || fits ? text : fmt::format("int({}u)", text);
    }
    case TokenKind::member: {
      const std::vector<int> components = swizzle_components(text);
      if (components.size() < 2) return translated_member(text);
      return fmt::format("swizzle<{}>()", fmt::join(components, ", "));
    }
    default: return text;
  }
}

class Translator {
 public:
  explicit Translator(Dialect dialect) : cuda_(dialect == Dialect::cuda) {}

  std::string declarations(const Outline& outline) && {
    text_ = array_index_functions;
    std::size_t written = 0;
    const auto write_constants = [&](std::size_t end) {
      for (; written < end; ++written) write_constant(outline.constants[written]);
    };
    for (const Structure& structure : outline.structures) {
      write_constants(structure.constants_before);
      write_structure(structure);
    }
    write_constants(outline.constants.size());

    // The members of a C++ struct see each other in any order. Prototypes do that for GLSL.
    for (const Function& function : outline.functions) {
      if (cuda_ || function.kind == FunctionKind::kernel) continue;
      write_signature(function);
      write(";");
    }
    for (const Function& function : outline.functions) {
      if (function.kind != FunctionKind::kernel) write_function(function);
    }
    return finish();
  }

  std::string kernel(const Function& function) && {
    kernel_ = &function;
    write_function(function);
    return finish();
  }

 private:
  std::string finish() { return std::move(text_) + "\n#line 1\n"; }

  void write(std::string_view code) { text_.append(code).push_back(' '); }

  void write(const Token& origin, std::string_view code) {
    if (origin.line != line_) text_ += fmt::format("\n#line {}\n", line_label(origin.line));
    line_ = origin.line;
    write(code);
  }

  [[nodiscard]] std::string spelling(const Token& token) const {
    if (token.kind == TokenKind::name ||
        (token.kind == TokenKind::type && !is_builtin_type(token.text))) {
      return translated_name(token.text);
    }
    // GLSL lets each driver choose where round() sends a half.
    if (token.kind == TokenKind::builtin && token.is("round")) {
      return spelling({TokenKind::builtin, "roundEven"});
    }
    if (cuda_) return cuda_spelling(token);
    return token.kind == TokenKind::member ? translated_member(token.text) : token.text;
  }

  void write_code(TokenSpan code) {
    for (std::size_t place = 0; place < code.size(); ++place) {
      const Token& token = code[place];
      const Token& next = peek(code, place + 1);
      if (kernel_ != nullptr && kernel_->gather_array(token) != nullptr) {
        place = write_gather(code, place);
      } else if (is_position_query(code, place)) {
        place = write_position_query(code, place);
      } else if (token.kind == TokenKind::member && next.is("(")) {
        write(token, token.text);
      } else if (cuda_ && token.kind == TokenKind::type && next.is("[")) {
        write(token, fmt::format("glsl::Array<{}, (", spelling(token)));
        write_code(inside(code, place + 1));
        write(")>");
        place = partner(code, place + 1);
      } else {
        write(token, spelling(token));
      }
    }
  }

  void write_index(TokenSpan index) {
    write("rn_array_index(");
    write_code(index);
    write(")");
  }

  [[nodiscard]] std::ptrdiff_t parameter_number(const Token& array) const {
    return kernel_->gather_array(array) - kernel_->parameters.data();
  }

  /// Like the next function, returns the place of the last token that it has used.
  std::size_t write_gather(TokenSpan code, std::size_t place) {
    const Token& array = code[place];
    write(array, fmt::format("rn_gather_{}(", parameter_number(array)));
    for (int axis = 0; axis < kernel_->gather_array(array)->rank; ++axis) {
      if (axis > 0) write(",");
      write_index(inside(code, place + 1));
      place = partner(code, place + 1);
    }
    write(")");
    return place;
  }

  std::size_t write_position_query(TokenSpan code, std::size_t place) {
    const std::vector<TokenSpan> arguments = split(inside(code, place + 1), ",");
    write(code[place],
          arguments.size() == 2
              ? fmt::format("rn_extent_{}(", parameter_number(arguments.front().front()))
              : fmt::format("rn_{}(", code[place].text));
    write_index(arguments.back());
    write(")");
    return partner(code, place + 1);
  }

  void write_structure(const Structure& structure) {
    write(structure.name, fmt::format("struct {} {{", spelling(structure.name)));
    for (const Variable& member : structure.members) {
      write_code(member.type);
      write(member.name, translated_member(member.name.text) + ";");
    }
    if (cuda_) write_cuda_methods(structure);
    write("};");
  }

  /// What GLSL gives every struct: a constructor from all its members, and equality.
  void write_cuda_methods(const Structure& structure) {
    std::vector<std::string> parameters;
    std::vector<std::string> initialisers;
    for (const Variable& member : structure.members) {
      const std::string name = translated_member(member.name.text);
      parameters.push_back(fmt::format("decltype({0}) rn_{0}", name));
      initialisers.push_back(fmt::format("{0}(rn_{0})", name));
    }
    write(fmt::format(
        "{0}() = default; explicit {0}({1}) : {2} {{}} "
        "bool operator==(const {0}&) const = default;",
        spelling(structure.name), fmt::join(parameters, ", "), fmt::join(initialisers, ", ")));
  }

  /// In CUDA a constant is a member, set as the thread starts, since C++ cannot call sqrt() while
  /// compiling. Plain integers are static, so that they can size arrays and label cases.
  void write_constant(const Variable& constant) {
    const auto is_plain = [&](const Token& token) {
      return token.kind == TokenKind::integer || token.kind == TokenKind::symbol ||
             token.is_any({"int", "uint"}) || static_constants_.contains(token.text);
    };
    const bool is_static = cuda_ && constant.type.size() == 1 && is_plain(constant.type.front()) &&
                           std::ranges::all_of(constant.value, is_plain);
    if (is_static) static_constants_.insert(constant.name.text);
    write(constant.type.front(), is_static ? "static constexpr" : "const");
    write_code(constant.type);
    // Without the parentheses, the comma of `swizzle<1, 0>` would end a member's initialiser.
    write(constant.name, spelling(constant.name) + " = (");
    write_code(constant.value);
    write(");");
  }

  /// `out` is written as `inout`, so a parameter that is never assigned keeps its value everywhere.
  void write_signature(const Function& function) {
    write_code(function.result);
    write(function.name, &function == kernel_ ? "rn_kernel" : spelling(function.name));
    write("(");
    bool is_first = true;
    for (const FunctionParameter& parameter : function.parameters) {
      if (parameter.rank > 0) continue;
      if (!std::exchange(is_first, false)) write(",");
      if (parameter.is_written() && !cuda_) write("inout");
      write_code(parameter.type);
      const bool by_reference = parameter.is_written() && cuda_;
      write(parameter.name, (by_reference ? "& rn_" : "") + spelling(parameter.name));
    }
    write(")");
  }

  void write_function(const Function& function) {
    write_signature(function);
    write(function.body.front(), "{");
    for (const FunctionParameter& parameter : function.parameters) {
      if (!cuda_ || !parameter.is_written()) continue;
      write(fmt::format("glsl::WorkingCopy rn_copy_{0}(rn_{0}); auto& {0} = rn_copy_{0}.value;",
                        spelling(parameter.name)));
    }
    write_code(TokenSpan(function.body).subspan(1));
  }

  bool cuda_;
  const Function* kernel_ = nullptr;
  std::set<std::string> static_constants_;
  std::string text_;
  int line_ = 0;
};

}  // namespace

Translation translate_kernel(const Outline& outline, const Function& kernel, Dialect dialect) {
  return {Translator(dialect).declarations(outline), Translator(dialect).kernel(kernel)};
}

}  // namespace runnel::detail::stream
