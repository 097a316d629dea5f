// The prelude teaches C++ GLSL's types and functions, so the dialects differ only in what no
// library could spell: literals, swizzles and arrays.
#include "stream/language/code_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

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

std::string temporary_name(std::size_t number) {
  return fmt::format("rn_t{}", number);
}

/// Whether a constant means the same to every compiler when it is written as the user wrote it.
bool is_plain_constant(const Expression& node) {
  if (node.form == Form::literal) return folded_value(node) >= 0;
  const auto is_small = [](const Expression* operand) {
    return operand->type.is_integer_scalar() && std::abs(folded_value(*operand)) < 1 << 15;
  };
  return node.token.is_any({"+", "-", "*"}) && std::ranges::all_of(node.operands, is_small);
}

}  // namespace

CodeWriter::CodeWriter(const Module& module, const Needs& needs, Names& names, Dialect dialect,
                       bool flat)
    : TextLayout(module.comments, names.is_for_reader()),
      module_(module),
      needs_(needs),
      names_(names),
      dialect_(dialect),
      flat_(flat) {
  for (const int number : needs.shared) {
    const SharedVariable& shared = module.shared[number];
    shared_[number] =
        shared.is_global ? names.user(shared.name.text) : names.claim(shared.name.text);
  }
}

std::string CodeWriter::spelling(const Type& type) {
  if (type.length > 0) {
    const std::string element = spelling(type.element());
    return cpp() ? fmt::format("glsl::Array<{}, {}>", element, type.length)
                 : fmt::format("{}[{}]", element, type.length);
  }
  return type.structure != nullptr ? names_.user(type.name()) : type.name();
}

Instance CodeWriter::callee_of(const Expression& call, const Instance& caller) {
  Instance callee{call.callee};
  for (const Expression* argument : call.operands) {
    callee.arrays.push_back(argument->form == Form::array ? caller.arrays[argument->number] : "");
  }
  return callee;
}

std::string CodeWriter::name_of(const Instance& instance) {
  const std::string& name = instance.routine->name.text;
  std::string key = name;
  for (const std::string& array : instance.arrays) key += array.empty() ? "" : "." + array;
  if (key == name) return names_.user(name);
  return names_.own(fmt::format("{}#{}", key, fmt::ptr(instance.routine)));
}

std::string CodeWriter::declarator(const Statement& variable) {
  return fmt::format("{}{} {}",
                     variable.is_constant            ? "const "
                     : variable.is_precise && !cpp() ? "precise "
                                                     : "",
                     spelling(variable.type), names_.user(variable.token.text));
}

std::string CodeWriter::never_true() {
  support_.emplace("uniform int rn_zero;");
  return "(rn_zero < 0)";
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
    write("$", {&value});
  } else if (value.type.scalar == Scalar::unsigned_integer) {
    write(value.token, fmt::format("{}u", *value.bits));
  } else if (*value.bits == 1U << 31) {
    write(value.token, "int(2147483648u)");
  } else {
    const std::int64_t number = folded_value(value);
    write(value.token, number < 0 ? fmt::format("({})", number) : std::to_string(number));
  }
}

std::string CodeWriter::zero(const Type& type) {
  if (type == Type{Scalar::signed_integer}) return "0";
  if (type == Type{Scalar::floating}) return cpp() ? "0.0f" : "0.0";
  if (cpp()) return spelling(type) + "()";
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

void CodeWriter::write_zeroed(const std::string& declarator, const std::string& name,
                              const Type& type) {
  if (cpp() || type.words() <= most_words_spelt_out) {
    write(fmt::format("{} = {};", declarator, zero(type)));
  } else {
    write(declarator + "; do {");  // A fence, as in FlowPlan.
    write_clearing(name, type, 0);
    write(fmt::format("}} while {};", never_true()));
  }
}

void CodeWriter::write_clearing(const std::string& place, const Type& type, int loops) {
  if (type.words() <= most_words_spelt_out) {
    write(fmt::format("{} = {};", place, zero(type)));
  } else if (type.length == 0) {
    for (const TypedName& member : type.structure->members) {
      write_clearing(place + "." + names_.user(member.name.text), member.type, loops);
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

void CodeWriter::begin_body(const Instance& instance) {
  instance_ = &instance;
  temporaries_ = instance.routine->temporaries;
  body_start_ = mark();
}

void CodeWriter::end_body() {
  std::vector<std::string> declarations(temporaries_.size());
  for (std::size_t number = 0; number < temporaries_.size(); ++number) {
    declarations[number] = spelling(temporaries_[number]) + " " + temporary_name(number);
  }
  if (declarations.empty()) return;
  insert_line(body_start_, fmt::format("{};", fmt::join(declarations, "; ")));
}

void CodeWriter::add_support(const std::string& function) {
  support_.insert(cpp() ? "__device__ static " + function : function);
}

std::string CodeWriter::support() const {
  return support_.empty() ? "" : fmt::format("\n{}\n", fmt::join(support_, "\n"));
}

void CodeWriter::write_node(const Expression& node, int loosest) {
  if (node.bits && node.type.is_integer_scalar() && node.form != Form::variable &&
      !(names_.is_for_reader() && is_plain_constant(node))) {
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
  bool is_first = true;
  for (const Expression* value : values) {
    if (value->form == Form::array) continue;
    if (!std::exchange(is_first, false)) write(", ");
    write_node(*value, assignment_level);
  }
}

void CodeWriter::write_call(const Token& origin, const std::string& name, const Operands& values) {
  write(origin, name + "(");
  write_list(values);
  write(")");
}

void CodeWriter::write_bare(const Expression& node) {
  const Token& token = node.token;
  const Operands& operands = node.operands;
  switch (node.form) {
    case Form::literal: write_literal(node); break;
    case Form::variable: write(token, names_.user(token.text)); break;
    case Form::temporary: write(temporary_name(node.number)); break;
    case Form::prefix:
      write(token, token.text);
      write_node(*operands[0], postfix_level);
      break;
    case Form::postfix:
      write_node(*operands[0], postfix_level);
      write(token, token.text);
      break;
    case Form::binary:
    case Form::assignment: write_operation(node); break;
    case Form::conditional: write_conditional(node); break;
    case Form::sequence: write_list(operands); break;
    case Form::member:
    case Form::index: write_part(node); break;
    case Form::gather:
    case Form::scatter: write_access(node, "at"); break;
    case Form::position: write_access(node, token.text); break;
    case Form::shared: write_shared(node); break;
    case Form::array: break;
    case Form::atomic: write_atomic(node); break;
    case Form::builtin: write_builtin(node); break;
    case Form::call: write_call(token, name_of(callee_of(node, *instance_)), operands); break;
    case Form::construction:
      if (node.type == Type{Scalar::floating} && operands.size() == 1 &&
          operands[0]->form == Form::literal && operands[0]->bits) {
        write(token, fmt::format("{}.0{}", *operands[0]->bits, cpp() ? "f" : ""));
      } else {
        write_call(token, spelling(node.type), operands);
      }
      break;
  }
}

void CodeWriter::write_literal(const Expression& node) {
  const std::string& text = node.token.text;
  const bool needs_suffix = cpp() && node.token.kind == TokenKind::fraction &&
                            !text.ends_with('f') && !text.ends_with('F');
  write(node.token, needs_suffix ? text + "f" : text);
}

void CodeWriter::write_operation(const Expression& node) {
  const Expression& left = *node.operands[0];
  const Expression& right = *node.operands[1];
  const bool assigns = node.form == Form::assignment;
  if (needs_division_formula(node)) {
    write_division(node);
  } else if (assigns && left.form == Form::scatter) {
    write_access(left, "set", {&right});
  } else if (assigns && left.is_swizzle() && cpp()) {
    write_node(*left.operands[0], postfix_level);
    write(fmt::format(".assign<{}>($)", fmt::join(swizzle_components(left.token.text), ", ")),
          {&right});
  } else {
    write_node(left, level_of(node));
    write(" ");
    write(node.token, node.token.text + " ");
    write_node(right, level_of(node) + (assigns ? 0 : 1));
  }
}

void CodeWriter::write_builtin(const Expression& node) {
  const Token& token = node.token;
  if (token.is("barrier")) {
    // GLSL's barrier() orders only what is shared, and CUDA's also what is scattered.
    write(token, cpp()                       ? "__syncthreads()"
                 : needs_.scatter_reads == 0 ? "barrier()"
                                             : "(groupMemoryBarrier(), barrier())");
    return;
  }
  // GLSL lets each driver choose where round() sends a half.
  const std::string name = token.is("round") ? "roundEven" : token.text;
  write_call(token,
             !cpp()            ? name
             : token.is("not") ? "glsl::logical_not"
                               : "glsl::" + name,
             node.operands);
}

void CodeWriter::write_atomic(const Expression& node) {
  const Expression& target = *node.operands[0];
  if (target.form == Form::scatter) {
    write_access(target, node.token.text, {node.operands.begin() + 1, node.operands.end()});
    return;
  }
  write(node.token, atomic_call(node.token.text, dialect_));
  write_list(node.operands);
  write(")");
}

void CodeWriter::write_conditional(const Expression& node) {
  const Operands& operands = node.operands;
  const bool flattens = flat_ && operands.size() > 3 && !node.is_constant && node.type != Type{};
  if (!flattens) {
    for (std::size_t which = 0; which < operands.size(); ++which) {
      if (which > 0) write(which % 2 == 1 ? " ? " : " : ");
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

/// Only the host traps on a uint, and only Mesa gets a remainder by a positive constant wrong.
bool CodeWriter::needs_division_formula(const Expression& node) const {
  const bool is_signed = node.divides(Scalar::signed_integer);
  const bool may_trap = dialect_ == Dialect::host && node.divides(Scalar::unsigned_integer);
  if (!is_signed && !may_trap) return false;
  const Expression& divisor = *node.operands[1];
  return !divisor.bits || folded_value(divisor) <= 0 || (!cpp() && node.token.text[0] == '%');
}

void CodeWriter::write_division(const Expression& node) {
  const bool remainder = node.token.text.starts_with('%');
  const std::string type = node.type.name();
  // A scalar beside a vector stands for every component. Another size is left to be refused.
  const auto operand = [&](std::size_t which, char mark) {
    const bool spreads = node.operands[which]->type.size == 1 && node.type.size > 1;
    return spreads ? fmt::format("{}({})", type, mark) : std::string(1, mark);
  };
  std::string pattern;
  if (node.is_constant && dialect_ != Dialect::host) {
    // A constant expression cannot call a function of ours.
    pattern =
        fmt::format("({})", division_formula(node.type, remainder, "(" + operand(0, '@') + ")",
                                             "(" + operand(1, '#') + ")"));
  } else {
    std::string name = remainder ? "remainder" : "quotient";
    if (dialect_ == Dialect::host) {
      name = "glsl::" + name;
    } else {
      name = names_.own("int." + name);
      add_support(fmt::format("{0} {1}({0} a, {0} b) {{ return {2}; }}", type, name,
                              division_formula(node.type, remainder, "a", "b")));
    }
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

void CodeWriter::write_part(const Expression& node) {
  const Token& token = node.token;
  write_node(*node.operands[0], postfix_level);
  if (node.form == Form::index) {
    write("[$]", {node.operands[1]});
  } else if (node.operands[0]->type.structure != nullptr) {
    write(token, "." + names_.user(token.text));
  } else if (cpp() && node.is_swizzle()) {
    write(token, fmt::format(".swizzle<{}>()", fmt::join(swizzle_components(token.text), ", ")));
  } else {
    write(token, "." + token.text);
  }
}

/// An index outside the array would fault, and so end the context, or the host's process.
void CodeWriter::write_shared(const Expression& node) {
  write(node.token, shared_name(node.number));
  for (std::size_t axis = 0; axis < node.operands.size(); ++axis) {
    const Expression* const place = node.operands[axis];
    const bool is_unsigned = place->type.scalar == Scalar::unsigned_integer;
    if (place->bits) {
      write("[$]", {place});
      continue;
    }
    const std::string& name = names_.own("inside");
    add_support(fmt::format(
        "uint {}(int place, uint size) {{ return min(uint(place), size - 1u); }}", name));
    write(fmt::format("[{}({}, {}u)]", name, is_unsigned ? "int($)" : "$",
                      module_.shared[node.number].sizes[axis]),
          {place});
  }
}

/// Calls one of the functions that Translation lists, with the place's indices and then the values.
void CodeWriter::write_access(const Expression& place, const std::string& verb,
                              const Operands& values) {
  const std::string array = place.array == nullptr ? "" : instance_->arrays[place.number] + ".";
  write(place.token, names_.own(array + verb) + "(");
  for (const Expression* const& index : place.operands) {
    if (&index != place.operands.data()) write(", ");
    if (index->type.scalar == Scalar::signed_integer) {
      write("$", {index});
      continue;
    }
    const std::string& name = names_.own("signed.index");
    add_support(fmt::format("int {}(uint place) {{ return int(min(place, 2147483647u)); }}", name));
    write(name + "($)", {index});
  }
  if (!values.empty()) write(", ");
  write_list(values);
  write(")");
}

std::string atomic_call(std::string_view function, Dialect dialect) {
  if (dialect == Dialect::glsl) return fmt::format("{}(", function);
  return fmt::format("::{}(&", function == "atomicExchange"   ? "atomicExch"
                               : function == "atomicCompSwap" ? "atomicCAS"
                                                              : function);
}

}  // namespace runnel::detail::stream
