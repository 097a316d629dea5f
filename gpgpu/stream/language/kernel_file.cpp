// A text goes through tokenize, outline and parse once, and through translate for each
// kernel that runs.
#include "stream/language/kernel_file.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "stream/language/compiler_log.hpp"
#include "stream/language/entry_points.hpp"
#include "stream/language/inlining.hpp"
#include "stream/language/large_stack.hpp"
#include "stream/language/parse.hpp"
#include "stream/language/translate.hpp"

namespace runnel::detail::stream {
namespace {

InputError error_at(const std::string& file, int line, std::string_view cause) {
  return InputError(line > 0 ? fmt::format("{}:{}: {}", file, line, cause)
                             : fmt::format("{}: {}", file, cause));
}

}  // namespace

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
      parse_module(read_outline(tokenize(parsed->text)), parsed->module);
      check_calls(parsed->module);
      parsed->entry_points = describe_entry_points(parsed->module);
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

bool KernelFile::has_loops(const EntryPoint& kernel) const {
  return std::ranges::any_of(parsed_->module.routines, [&](const Routine& routine) {
    return routine.has_loops &&
           (routine.kind != FunctionKind::kernel || routine.name.is(kernel.name));
  });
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

Translation KernelFile::translate(const EntryPoint& kernel, Dialect dialect,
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
      translation = translate_kernel(parsed_->module, *routine, dialect, flow);
    });
  } catch (const Refusal& refusal) {
    throw UnsupportedError(error_at(file(), refusal.line(), refusal.what()).what());
  }
  return translation;
}

InputError KernelFile::compile_error(std::string_view log) const {
  const Complaint complaint = read_compiler_log(log);
  return error_at(file(), complaint.line, complaint.cause);
}

}  // namespace runnel::detail::stream
