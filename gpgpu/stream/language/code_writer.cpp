// The prelude teaches C++ GLSL's types and functions, so the dialects differ only in what no
// library could spell: literals, swizzles and arrays.
#include "stream/language/code_writer.hpp"

#include <fmt/format.h>

#include "stream/language/compiler_log.hpp"
#include "stream/language/typing.hpp"
#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

// How tightly each form binds. The binary operators lie between these.
constexpr int assignment_level = 1;
constexpr int conditional_level = 2;
constexpr int prefix_level = 20;
constexpr int postfix_level = 21;

int level_of(const Expression& node) {
  switch (node.form) {
    case Form::sequence: return 0;
    case Form::assignment: return assignment_level;
    case Form::conditional: return conditional_level;
    case Form::binary: return conditional_level + precedence(node.token);
    case Form::prefix: return prefix_level;
    default: return postfix_level;
  }
}

/// In terms of `a` and `b`. Mesa computes `%` as if on uints, so the remainder comes from the
/// quotient. A zero divisor sets every bit of the result, without a branch or a trap.
std::string division_formula(const Type& type, bool remainder, std::string_view a,
                             std::string_view b) {
  const std::string by_zero = type.size == 1
                                  ? fmt::format("int({} == 0)", b)
                                  : fmt::format("{0}(equal({1}, {0}(0)))", type.name(), b);
  const std::string quotient = fmt::format("{} / ({} + {})", a, b, by_zero);
  return fmt::format("({}) | -{}",
                     remainder ? fmt::format("{} - {} * {}", a, quotient, b) : quotient, by_zero);
}

constexpr std::string_view unsigned_index_function =
    "int rn_array_index(uint rn_value) { return int(min(rn_value, 2147483647u)); }";

std::string temporary_name(std::size_t number) {
  return fmt::format("rn_t{}", number);
}

}  // namespace

std::string CodeWriter::spelling(const Type& type) const {
  if (type.length > 0) {
    const std::string element = spelling(type.element());
    return cuda_ ? fmt::format("glsl::Array<{}, {}>", element, type.length)
                 : fmt::format("{}[{}]", element, type.length);
  }
  return type.structure != nullptr ? translated_name(type.name()) : type.name();
}

void CodeWriter::write(const Token& origin, std::string_view code) {
  if (origin.line != line_) text_ += fmt::format("\n#line {}\n", line_label(origin.line));
  line_ = origin.line;
  write(code);
}

void CodeWriter::write(std::string_view pattern, const Operands& values) {
  for (const Expression* value : values) {
    const std::size_t mark = pattern.find('$');
    write(pattern.substr(0, mark));
    pattern.remove_prefix(mark + 1);
    if (value != nullptr) write_node(*value, assignment_level);
  }
  write(pattern);
}

void CodeWriter::write_constant(const Expression& value) {
  if (!value.bits || !value.type.is_integer_scalar()) {
    write("($)", {&value});
  } else if (value.type.scalar == Scalar::unsigned_integer) {
    write(value.token, fmt::format("{}u", *value.bits));
  } else {
    write(value.token, folded_value(value) < 0 ? fmt::format("int({}u)", *value.bits)
                                               : std::to_string(*value.bits));
  }
}

std::string CodeWriter::zero(const Type& type) const {
  if (cuda_) return spelling(type) + "()";
  std::vector<std::string> parts;
  if (type.length > 0) {
    parts.assign(type.length, zero(type.element()));
  } else if (type.structure != nullptr) {
    for (const TypedName& member : type.structure->members) parts.push_back(zero(member.type));
  } else {
    parts.emplace_back("0");
  }
  return fmt::format("{}({})", spelling(type), fmt::join(parts, ", "));
}

void CodeWriter::write_zeroed(const Token& origin, const std::string& name, const Type& type) {
  if (cuda_ || type.words() <= most_words_spelt_out) {
    write(origin, fmt::format("{} {} = {};", spelling(type), name, zero(type)));
  } else {
    write(origin, fmt::format("{} {};", spelling(type), name));
    write("do {");  // A fence, as in FlowPlan.
    write_clearing(name, type, 0);
    write(fmt::format("}} while {};", never_true));
  }
}

void CodeWriter::write_clearing(const std::string& place, const Type& type, int loops) {
  if (type.words() <= most_words_spelt_out) {
    write(fmt::format("{} = {};", place, zero(type)));
  } else if (type.length == 0) {
    for (const TypedName& member : type.structure->members) {
      write_clearing(place + "." + translated_member(member.name.text), member.type, loops);
    }
  } else {
    // Several elements a turn spare llvmpipe's allowance of iterations.
    const int stride = type.element().words() <= 4 ? 8 : 1;
    write(fmt::format("for (int rn_i{0} = 0; rn_i{0} < {1}; rn_i{0} += {2}) {{", loops, type.length,
                      stride));
    for (int next = 0; next < stride; ++next) {
      write_clearing(fmt::format("{}[min(rn_i{} + {}, {})]", place, loops, next, type.length - 1),
                     type.element(), loops + 1);
    }
    write("}");
  }
}

std::string CodeWriter::add_temporary(const Type& type) {
  temporaries_.push_back(type);
  return temporary_name(temporaries_.size() - 1);
}

void CodeWriter::begin_body(const Routine& routine) {
  temporaries_ = routine.temporaries;
  body_start_ = text_.size();
}

void CodeWriter::end_body() {
  std::string declarations;
  for (std::size_t number = 0; number < temporaries_.size(); ++number) {
    declarations += fmt::format("{} {}; ", spelling(temporaries_[number]), temporary_name(number));
  }
  text_.insert(body_start_, declarations);
}

std::string CodeWriter::take() {
  line_ = 0;
  return std::exchange(text_, "") + "\n#line 1\n";
}

std::string CodeWriter::support() const {
  return fmt::format("\n{}", fmt::join(support_, "\n"));
}

void CodeWriter::write_node(const Expression& node, int loosest) {
  if (node.bits && node.type.is_integer_scalar() && node.form != Form::variable) {
    write_constant(node);
  } else if (level_of(node) < loosest) {
    write("(");
    write_bare(node);
    write(")");
  } else {
    write_bare(node);
  }
}

void CodeWriter::write_list(const Operands& values) {
  for (const Expression* const& value : values) {
    if (&value != values.data()) write(",");
    write_node(*value, assignment_level);
  }
}

void CodeWriter::write_bare(const Expression& node) {
  const Token& token = node.token;
  const Operands& operands = node.operands;
  const auto write_call = [&](const std::string& name) {
    write(token, name + "(");
    write_list(operands);
    write(")");
  };
  if (node.divides_signed()) {
    write_division(node);
    return;
  }
  switch (node.form) {
    case Form::literal: write_literal(node); break;
    case Form::variable: write(token, translated_name(token.text)); break;
    case Form::temporary: write(temporary_name(node.number)); break;
    case Form::prefix:
      write(token, token.text);
      write_node(*operands[0], prefix_level);
      break;
    case Form::postfix:
      write_node(*operands[0], postfix_level);
      write(token, token.text);
      break;
    case Form::binary:
    case Form::assignment:
      write_node(*operands[0], level_of(node));
      write(token, token.text);
      write_node(*operands[1], level_of(node) + (node.form == Form::binary ? 1 : 0));
      break;
    case Form::conditional: write_conditional(node); break;
    case Form::sequence: write_list(operands); break;
    case Form::member:
    case Form::index:
    case Form::gather:
    case Form::position: write_access(node); break;
    case Form::construction: write_call(spelling(node.type)); break;
    case Form::call: write_call(translated_name(token.text)); break;
    case Form::builtin: {
      // GLSL lets each driver choose where round() sends a half.
      const std::string name = token.is("round") ? "roundEven" : token.text;
      write_call(!cuda_ ? name : token.is("not") ? "glsl::logical_not" : "glsl::" + name);
      break;
    }
  }
}

void CodeWriter::write_literal(const Expression& node) {
  const std::string& text = node.token.text;
  const bool needs_suffix = cuda_ && node.token.kind == TokenKind::fraction &&
                            !text.ends_with('f') && !text.ends_with('F');
  write(node.token, needs_suffix ? text + "f" : text);
}

void CodeWriter::write_conditional(const Expression& node) {
  const Operands& operands = node.operands;
  const bool flattens = flat_ && operands.size() > 3 && !node.is_constant && node.type != Type{};
  if (!flattens) {
    for (std::size_t which = 0; which < operands.size(); ++which) {
      if (which > 0) write(node.token, which % 2 == 1 ? "?" : ":");
      write_node(*operands[which], conditional_level + 1);
    }
    return;
  }
  const std::string open = add_temporary({Scalar::boolean});
  const std::string taken = add_temporary({Scalar::boolean});
  const std::string result = add_temporary(node.type);
  write(node.token, fmt::format("({} = true,", open));
  for (std::size_t test = 0; test + 1 < operands.size(); test += 2) {
    write(fmt::format("{1} = {0} && ($), {0} = {0} != {1}, {1} && ({2} = $, true),", open, taken,
                      result),
          {operands[test], operands[test + 1]});
  }
  write(fmt::format("{0} && ({1} = $, false), {1})", open, result), {operands.back()});
}

void CodeWriter::write_division(const Expression& node) {
  const bool remainder = node.token.text.starts_with('%');
  const std::string type = node.type.name();
  // A scalar beside a vector stands for every component. Another size is left to be refused.
  const auto operand = [&](std::size_t which, char mark) {
    return fmt::format("{}({})", node.operands[which]->type.size < 2 ? type : "", mark);
  };
  std::string pattern;
  if (node.is_constant) {
    // A constant expression cannot call a function of ours.
    pattern = "(" + division_formula(node.type, remainder, operand(0, '@'), operand(1, '#')) + ")";
  } else {
    const char* const name = remainder ? "rn_remainder" : "rn_quotient";
    support_.insert(fmt::format("{0} {1}({0} rn_a, {0} rn_b) {{ return {2}; }}", type, name,
                                division_formula(node.type, remainder, "rn_a", "rn_b")));
    pattern = fmt::format("{}{}({}, {})", node.form == Form::assignment ? "@ = " : "", name,
                          operand(0, '@'), operand(1, '#'));
  }
  Operands values;
  for (char& mark : pattern) {
    if (mark != '@' && mark != '#') continue;
    values.push_back(node.operands[mark == '@' ? 0 : 1]);
    mark = '$';
  }
  write(node.token, "");
  write(pattern, values);
}

void CodeWriter::write_access(const Expression& node) {
  const Token& token = node.token;
  if (node.form == Form::member || node.form == Form::index) {
    write_node(*node.operands[0], postfix_level);
    const std::vector<int> components = swizzle_components(token.text);
    if (node.form == Form::index) {
      write("[$]", {node.operands[1]});
    } else if (cuda_ && components.size() > 1) {
      write(token, fmt::format(".swizzle<{}>()", fmt::join(components, ", ")));
    } else {
      write(token, "." + translated_member(token.text));
    }
    return;
  }
  write(token, fmt::format("rn_{}{}(", node.form == Form::gather ? "gather" : token.text,
                           node.number < 0 ? "" : fmt::format("_{}", node.number)));
  for (const Expression* const& place : node.operands) {
    if (&place != node.operands.data()) write(",");
    const bool is_unsigned = place->type.scalar == Scalar::unsigned_integer;
    if (is_unsigned) support_.emplace(unsigned_index_function);
    write(is_unsigned ? "rn_array_index($)" : "$", {place});
  }
  write(")");
}

}  // namespace runnel::detail::stream
