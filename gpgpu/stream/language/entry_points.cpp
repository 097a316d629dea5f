#include "stream/language/entry_points.hpp"

#include <algorithm>

#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

/// Nested structs can double in size with each line of text.
constexpr std::size_t most_element_words = 4096;

/// A letter for each word of a built-in type; empty if streams cannot hold it.
std::string builtin_layout(const Token& type) {
  if (type.is_any({"float", "int", "uint"})) return type.text.substr(0, 1);
  std::string layout;
  if (type.is("mat4")) layout.assign(16, 'f');
  if (type.text.starts_with("vec")) layout.assign(type.text.back() - '0', 'f');
  if (type.text.starts_with("ivec")) layout.assign(type.text.back() - '0', 'i');
  if (type.text.starts_with("uvec")) layout.assign(type.text.back() - '0', 'u');
  return layout;
}

/// Adds `field`, or all the members inside it, to the element of `parameter`.
void add_fields(const Outline& outline, const Token& parameter, TokenSpan type, Field field,
                ElementType& element) {
  const std::string path = field.name.empty() ? parameter.text : parameter.text + "." + field.name;
  if (type.size() > 1) {
    refuse(parameter, "'{}' is an array of fixed size, which a stream cannot hold", path);
  }
  const Token& name = type.front();
  for (const Structure& structure : outline.structures) {
    if (!structure.name.is(name.text)) continue;
    for (const Variable& member : structure.members) {
      add_fields(outline, parameter, member.type,
                 {.name = field.name + (field.name.empty() ? "" : ".") + member.name.text,
                  .access = field.access + "." + translated_member(member.name.text)},
                 element);
    }
    return;
  }
  const std::string layout = builtin_layout(name);
  if (layout.empty()) {
    refuse(parameter,
           "'{}' is a {}; streams hold float, int, uint, their vectors, mat4 and structs of these",
           path, name.text);
  }
  field.type = name.text;
  field.first_word = static_cast<int>(element.layout.size());
  field.words = static_cast<int>(layout.size());
  element.fields.push_back(std::move(field));
  element.layout += layout;
  if (element.layout.size() > most_element_words) {
    refuse(parameter, "'{}' has more than {} words", parameter.text, most_element_words);
  }
}

Parameter describe_parameter(const Outline& outline, const FunctionParameter& source, Role role) {
  const std::string& type = source.type.front().text;
  ElementType element{.name = type, .code = is_builtin_type(type) ? type : translated_name(type)};
  add_fields(outline, source.name, source.type, {}, element);
  return {source.name.text, role, std::move(element), source.rank, source.name.line};
}

Role role_in_kernel(const FunctionParameter& parameter) {
  const Token& name = parameter.name;
  if (!parameter.qualifier.is_any({"uniform", "in", "out"})) {
    refuse(name, "the kernel's parameter '{}' must be uniform, in or out", name.text);
  }
  if (parameter.rank > 4) refuse(name, "'{}' has more than four dimensions", name.text);
  if (parameter.qualifier.is("in")) return parameter.rank > 0 ? Role::gather : Role::input;
  if (parameter.rank > 0) refuse(name, "the gather array '{}' must be an in parameter", name.text);
  return parameter.qualifier.is("out") ? Role::output : Role::constant;
}

EntryPoint describe_kernel(const Outline& outline, const Function& function) {
  const Token& name = function.name;
  if (!function.result.front().is("void") || function.result.size() > 1) {
    refuse(name, "the kernel '{}' must return void: its results are out parameters", name.text);
  }
  EntryPoint kernel{.name = name.text, .line = name.line};
  for (const FunctionParameter& parameter : function.parameters) {
    kernel.parameters.push_back(describe_parameter(outline, parameter, role_in_kernel(parameter)));
  }
  if (std::ranges::count(kernel.parameters, Role::output, &Parameter::role) == 0) {
    refuse(name, "the kernel '{}' has no out parameter", name.text);
  }
  return kernel;
}

EntryPoint describe_reduction(const Outline& outline, const Function& function) {
  const Token& name = function.name;
  const auto is_operand = [&](const FunctionParameter& parameter) {
    return !parameter.is_written() &&
           std::ranges::equal(parameter.type, function.result, {}, &Token::text, &Token::text);
  };
  if (function.parameters.size() != 2 || !std::ranges::all_of(function.parameters, is_operand)) {
    refuse(name, "the reduce function '{}' must take two values of the type that it returns",
           name.text);
  }
  EntryPoint reduction{.name = name.text, .is_reduction = true, .line = name.line};
  for (const FunctionParameter& parameter : function.parameters) {
    reduction.parameters.push_back(describe_parameter(outline, parameter, Role::input));
  }
  return reduction;
}

}  // namespace

std::vector<EntryPoint> describe_entry_points(const Outline& outline) {
  std::vector<EntryPoint> entry_points;
  for (const Function& function : outline.functions) {
    if (function.kind == FunctionKind::kernel) {
      entry_points.push_back(describe_kernel(outline, function));
    } else if (function.kind == FunctionKind::reduction) {
      entry_points.push_back(describe_reduction(outline, function));
    }
  }
  return entry_points;
}

}  // namespace runnel::detail::stream
