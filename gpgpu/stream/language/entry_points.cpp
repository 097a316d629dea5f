#include "stream/language/entry_points.hpp"

#include <algorithm>

#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

/// Nested structs can double in size with each line of text.
constexpr std::size_t most_element_words = 4096;

/// A letter for each word of a built-in type; empty if streams cannot hold it.
std::string builtin_layout(const Type& type) {
  if (!type.is_number() || (type.is_matrix && type.size != 4)) return "";
  const char letter = type.scalar == Scalar::floating ? 'f' : type.name().front();
  return std::string(type.words(), letter);
}

/// Adds `field`, or all the members inside it, to the element of `parameter`.
void add_fields(const Token& parameter, const Type& type, Field field, StreamType& element) {
  const std::string path = field.name.empty() ? parameter.text : parameter.text + "." + field.name;
  if (type.length > 0) {
    refuse(parameter, "'{}' is an array of fixed size, which a stream cannot hold", path);
  }
  if (type.structure != nullptr) {
    for (const TypedName& member : type.structure->members) {
      add_fields(parameter, member.type,
                 {.name = field.name + (field.name.empty() ? "" : ".") + member.name.text,
                  .access = field.access + "." + translated_member(member.name.text)},
                 element);
    }
    return;
  }
  const std::string layout = builtin_layout(type);
  if (layout.empty()) {
    refuse(parameter,
           "'{}' is a {}; streams hold float, int, uint, their vectors, mat4 and structs of these",
           path, type.name());
  }
  field.type = type.name();
  field.first_word = static_cast<int>(element.layout.size());
  field.words = static_cast<int>(layout.size());
  element.fields.push_back(std::move(field));
  element.layout += layout;
  if (element.layout.size() > most_element_words) {
    refuse(parameter, "'{}' has more than {} words", parameter.text, most_element_words);
  }
}

Parameter describe_parameter(const RoutineParameter& source, Role role) {
  const std::string type = source.type.name();
  StreamType element{.name = type, .code = is_builtin_type(type) ? type : translated_name(type)};
  add_fields(source.name, source.type, {}, element);
  return {source.name.text, role, std::move(element), source.rank, source.name.line};
}

Role role_in_kernel(const RoutineParameter& parameter) {
  const Token& name = parameter.name;
  if (!parameter.qualifier.is_any({"uniform", "in", "out"})) {
    refuse(name, "the kernel's parameter '{}' must be uniform, in or out", name.text);
  }
  if (parameter.rank > 4) refuse(name, "'{}' has more than four dimensions", name.text);
  if (parameter.qualifier.is("in")) return parameter.rank > 0 ? Role::gather : Role::input;
  if (parameter.rank > 0) refuse(name, "the gather array '{}' must be an in parameter", name.text);
  return parameter.qualifier.is("out") ? Role::output : Role::constant;
}

EntryPoint describe_kernel(const Routine& function) {
  const Token& name = function.name;
  if (function.result != Type{}) {
    refuse(name, "the kernel '{}' must return void: its results are out parameters", name.text);
  }
  EntryPoint kernel{.name = name.text, .line = name.line};
  for (const RoutineParameter& parameter : function.parameters) {
    kernel.parameters.push_back(describe_parameter(parameter, role_in_kernel(parameter)));
  }
  if (std::ranges::count(kernel.parameters, Role::output, &Parameter::role) == 0) {
    refuse(name, "the kernel '{}' has no out parameter", name.text);
  }
  return kernel;
}

EntryPoint describe_reduction(const Routine& function) {
  const Token& name = function.name;
  const auto is_operand = [&](const RoutineParameter& parameter) {
    return !parameter.is_written() && parameter.type == function.result;
  };
  if (function.parameters.size() != 2 || !std::ranges::all_of(function.parameters, is_operand)) {
    refuse(name, "the reduce function '{}' must take two values of the type that it returns",
           name.text);
  }
  EntryPoint reduction{.name = name.text, .is_reduction = true, .line = name.line};
  for (const RoutineParameter& parameter : function.parameters) {
    reduction.parameters.push_back(describe_parameter(parameter, Role::input));
  }
  return reduction;
}

}  // namespace

std::vector<EntryPoint> describe_entry_points(const Module& module) {
  std::vector<EntryPoint> entry_points;
  for (const Routine& function : module.routines) {
    if (function.kind == FunctionKind::kernel) {
      entry_points.push_back(describe_kernel(function));
    } else if (function.kind == FunctionKind::reduction) {
      entry_points.push_back(describe_reduction(function));
    }
  }
  return entry_points;
}

}  // namespace runnel::detail::stream
