// A text goes through tokenize, outline and parse once, when its calls and the signatures of its
// entry points are checked too, and through translate for each kernel that runs.
#include "stream/language/kernel_file.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "stream/language/barriers.hpp"
#include "stream/language/bounds.hpp"
#include "stream/language/large_stack.hpp"
#include "stream/language/parse.hpp"
#include "stream/language/translate.hpp"

namespace runnel::detail::stream {
namespace {

/// Finds what a function comes to once a compiler has put a copy of each helper in place of its
/// call. Refuses recursion, and a function that would be too long.
class CallChecker {
 public:
  struct Inlined {
    std::int64_t operations = 0;
    Needs needs;
    int depth = 0;
    bool is_complete = false;
  };

  const Inlined& check(const Routine& routine, const Token& call, int callers) {
    const std::string& name = routine.name.text;
    const auto [place, is_new] =
        known_.try_emplace(&routine, Inlined{routine.operations, routine.needs});
    Inlined& inlined = place->second;
    if (!is_new && !inlined.is_complete) {
      refuse(call, "'{}' calls itself, and kernels have no recursion", name);
    }
    if (callers + inlined.depth > deepest_nesting) {
      refuse(call, "calls are nested more than {} deep", deepest_nesting);
    }
    if (!is_new) return inlined;
    for (const Expression* inner : routine.calls) {
      const Inlined& callee = check(*inner->callee, inner->token, callers + 1);
      inlined.needs.add(callee.needs);
      inlined.operations += callee.operations;
      inlined.depth = std::max(inlined.depth, callee.depth + 1);
    }
    if (inlined.operations > most_operations) {
      refuse(routine.name,
             "'{}' has {} operations, counting a helper's at each call, and the limit is {}: use "
             "loops, or several kernels",
             name, inlined.operations, most_operations);
    }
    inlined.is_complete = true;
    return inlined;
  }

 private:
  std::map<const Routine*, Inlined> known_;
};

/// Nested structs can double in size with each line of text.
constexpr std::size_t most_element_words = 4096;

/// A letter for each word of a built-in type; empty if streams cannot hold it.
std::string builtin_layout(const Type& type) {
  if (!type.is_number() || (type.is_matrix && type.size != 4)) return "";
  const char letter = type.scalar == Scalar::floating ? 'f' : type.name().front();
  return std::string(type.words(), letter);
}

/// Adds `field`, or all the members inside it, to the element of `parameter`.
void add_fields(const Token& parameter, const Type& type, StreamField field, StreamType& element) {
  const std::string path = field.name.empty() ? parameter.text : parameter.text + "." + field.name;
  if (type.length > 0) {
    refuse(parameter, "'{}' is an array of fixed size, which a stream cannot hold", path);
  }
  if (type.structure != nullptr) {
    for (const TypedName& member : type.structure->members) {
      add_fields(parameter, member.type,
                 {.name = field.name + (field.name.empty() ? "" : ".") + member.name.text},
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
  field.word_type = word_type(layout.front());
  field.first_word = static_cast<int>(element.layout.size());
  field.words = static_cast<int>(layout.size());
  if (type.size > 1) field.axes.assign(type.is_matrix ? 2 : 1, type.size);
  element.fields.push_back(std::move(field));
  element.layout += layout;
  if (element.layout.size() > most_element_words) {
    refuse(parameter, "'{}' has more than {} words", parameter.text, most_element_words);
  }
}

KernelParameter describe_parameter(const RoutineParameter& source, Role role) {
  StreamType element{.name = source.type.name()};
  add_fields(source.name, source.type, {}, element);
  return {source.name.text, role, std::move(element), source.rank, source.name.line};
}

Role role_in_kernel(const RoutineParameter& parameter) {
  const Token& name = parameter.name;
  if (!parameter.qualifier.is_any({"uniform", "in", "out"})) {
    refuse(name, "the kernel's parameter '{}' must be uniform, in or out", name.text);
  }
  if (parameter.qualifier.is("in")) return parameter.rank > 0 ? Role::gather : Role::input;
  if (parameter.qualifier.is("out")) return parameter.rank > 0 ? Role::scatter : Role::output;
  if (parameter.rank > 0) refuse(name, "the gather array '{}' must be an in parameter", name.text);
  return Role::constant;
}

EntryPoint describe_kernel(const Routine& function, const Needs& needs) {
  const Token& name = function.name;
  if (function.result != Type{}) {
    refuse(name, "the kernel '{}' must return void: its results are out parameters", name.text);
  }
  EntryPoint kernel{.name = name.text, .line = name.line, .group = function.group};
  for (const RoutineParameter& parameter : function.parameters) {
    kernel.parameters.push_back(describe_parameter(parameter, role_in_kernel(parameter)));
  }
  if (std::ranges::none_of(kernel.parameters, &KernelParameter::is_output)) {
    refuse(name, "the kernel '{}' has no out parameter", name.text);
  }
  if (needs.group_line > 0 && function.group.empty()) {
    throw Refusal(needs.group_line,
                  fmt::format("this needs a group of threads, as in group(64) kernel void {}(...)",
                              name.text));
  }
  if (needs.barrier_line > 0) check_barriers(function);
  return kernel;
}

EntryPoint describe_reduction(const Routine& function, const Needs& needs) {
  const Token& name = function.name;
  const auto is_operand = [&](const RoutineParameter& parameter) {
    return !parameter.is_written() && parameter.rank == 0 && parameter.type == function.result;
  };
  if (function.parameters.size() != 2 || !std::ranges::all_of(function.parameters, is_operand)) {
    refuse(name, "the reduce function '{}' must take two values of the type that it returns",
           name.text);
  }
  if (needs.axes > 0 || needs.group_line > 0) {
    refuse(name, "the reduce function '{}' belongs to no element or group, so it cannot use one",
           name.text);
  }
  EntryPoint reduction{.name = name.text, .is_reduction = true, .line = name.line};
  for (const RoutineParameter& parameter : function.parameters) {
    reduction.parameters.push_back(describe_parameter(parameter, Role::input));
  }
  return reduction;
}

std::vector<EntryPoint> describe_entry_points(const Module& module) {
  std::vector<EntryPoint> entry_points;
  CallChecker calls;
  for (const Routine& function : module.routines) {
    const CallChecker::Inlined& whole = calls.check(function, function.name, 0);
    if (function.kind == FunctionKind::helper) continue;
    const auto describe =
        function.kind == FunctionKind::kernel ? describe_kernel : describe_reduction;
    EntryPoint& entry = entry_points.emplace_back(describe(function, whole.needs));
    entry.operations = whole.operations;
    entry.needs = whole.needs;
    entry.needs.add(module.needs);
    for (const int number : whole.needs.shared) {
      entry.shared_bytes += 4 * module.shared[number].count() * module.shared[number].type.words();
    }
  }
  return entry_points;
}

InputError error_at(const std::string& file, int line, std::string_view cause) {
  return InputError(line > 0 ? fmt::format("{}:{}: {}", file, line, cause)
                             : fmt::format("{}: {}", file, cause));
}

}  // namespace

bool EntryPoint::scatters() const {
  return std::ranges::count(parameters, Role::scatter, &KernelParameter::role) > 0;
}

struct KernelFile::Parsed {
  std::string text;
  std::string file;
  Module module;
  std::vector<EntryPoint> entry_points;
};

KernelFile::KernelFile(std::string text, std::string file) {
  const auto parsed = std::make_shared<Parsed>();
  parsed->text = std::move(text);
  parsed->file = std::move(file);
  try {
    on_large_stack([&] {
      Module& module = parsed->module;
      const Tokens tokens = tokenize(parsed->text, module.comments);
      for (const Token& token : tokens) {
        if (token.kind == TokenKind::builtin) module.builtins.insert(token.text);
        // A call may be of index() or its like, whose name the code around the kernel then takes.
        const bool is_called = &token != &tokens.back() && (&token)[1].is("(");
        if (token.kind == TokenKind::name && !is_called) module.names.insert(token.text);
      }
      parse_module(read_outline(tokens), module);
      for (const StructType& structure : module.structures)
        module.names.insert(structure.name.text);
      for (const Routine& routine : module.routines) module.names.insert(routine.name.text);
      parsed->entry_points = describe_entry_points(module);
    });
  } catch (const Refusal& refusal) {
    throw error_at(parsed->file, refusal.line(), refusal.what());
  }
  parsed_ = parsed;
}

const std::string& KernelFile::text() const {
  return parsed_->text;
}

const std::string& KernelFile::file() const {
  return parsed_->file;
}

const std::vector<EntryPoint>& KernelFile::entry_points() const {
  return parsed_->entry_points;
}

bool KernelFile::has_name(const std::string& name) const {
  return parsed_->module.names.contains(name);
}

const EntryPoint& KernelFile::find(std::string_view name, bool is_reduction) const {
  std::vector<std::string_view> names;
  const EntryPoint* last = nullptr;
  for (const EntryPoint& entry : entry_points()) {
    if (entry.is_reduction != is_reduction) continue;
    if (entry.name == name) return entry;
    names.push_back(entry.name);
    last = &entry;
  }
  if (name.empty() && names.size() == 1) return *last;

  const std::string_view kind = is_reduction ? "reduce function" : "kernel";
  if (names.empty()) throw error_at(file(), 0, fmt::format("there is no {}", kind));
  const std::string problem = name.empty() ? fmt::format("name the {} to run", kind)
                                           : fmt::format("there is no {} '{}'", kind, name);
  throw error_at(file(), 0, fmt::format("{}; the file has {}", problem, fmt::join(names, ", ")));
}

Names KernelFile::names(Audience audience) const {
  return {parsed_->module, audience};
}

Translation KernelFile::translate(const EntryPoint& kernel, Names& names, Dialect dialect,
                                  const std::optional<FlowLimits>& limits) const {
  const auto& routines = parsed_->module.routines;
  const auto routine = std::ranges::find_if(routines, [&](const Routine& some) {
    return some.kind == FunctionKind::kernel && some.name.is(kernel.name);
  });
  if (routine == routines.end()) {
    throw std::logic_error(fmt::format("'{}' is not a kernel of {}", kernel.name, file()));
  }
  Translation translation;
  try {
    on_large_stack([&] {
      const FlowPlan flow = limits ? plan_flow(*routine, *limits) : FlowPlan{};
      translation = translate_kernel(parsed_->module, *routine, kernel.needs, names, dialect, flow);
    });
  } catch (const Refusal& refusal) {
    throw UnsupportedError(error_at(file(), refusal.line(), refusal.what()).what());
  }
  return translation;
}

}  // namespace runnel::detail::stream
