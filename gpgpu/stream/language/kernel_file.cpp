// A text goes through tokenize, simplify, outline and check once, and through translate for each
// kernel that runs.
#include "stream/language/kernel_file.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "stream/language/check.hpp"
#include "stream/language/compiler_log.hpp"
#include "stream/language/entry_points.hpp"
#include "stream/language/outline.hpp"
#include "stream/language/simplify.hpp"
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
  Outline outline;
  std::vector<EntryPoint> entry_points;
};

KernelFile::KernelFile(std::string text, std::string file) {
  Parsed parsed{std::move(text), std::move(file)};
  try {
    parsed.outline = read_outline(simplify_expressions(tokenize(parsed.text)));
    parsed.entry_points = describe_entry_points(parsed.outline);
    simplify_declarations(parsed.outline);
    check_code(parsed.outline);
  } catch (const Refusal& refusal) {
    throw error_at(parsed.file, refusal.line(), refusal.what());
  }
  parsed_ = std::make_shared<const Parsed>(std::move(parsed));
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
  return std::ranges::any_of(parsed_->outline.functions, [&](const Function& function) {
    if (function.kind == FunctionKind::kernel && !function.name.is(kernel.name)) return false;
    return std::ranges::any_of(function.body,
                               [](const Token& token) { return token.is_any({"for", "while"}); });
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

Translation KernelFile::translate(const EntryPoint& kernel, Dialect dialect) const {
  for (const Function& function : parsed_->outline.functions) {
    if (function.kind == FunctionKind::kernel && function.name.is(kernel.name)) {
      return translate_kernel(parsed_->outline, function, dialect);
    }
  }
  throw std::logic_error(fmt::format("'{}' is not a kernel of {}", kernel.name, file()));
}

InputError KernelFile::compile_error(std::string_view log) const {
  const Complaint complaint = read_compiler_log(log);
  return error_at(file(), complaint.line, complaint.cause);
}

}  // namespace runnel::detail::stream
