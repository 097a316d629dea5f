// What a kernel's text offers to run. None of it needs a device.
#include "runnel/kernel_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <ranges>

#include "io/bytes/input_file.hpp"
#include "runnel/array_io.hpp"
#include "runnel/error.hpp"
#include "stream/language/vocabulary.hpp"
#include "stream/reduction.hpp"
#include "stream/storage.hpp"

namespace runnel {
namespace {

using detail::stream::EntryPoint;
using detail::stream::KernelFile;
using detail::stream::Role;

/// An output feeds the later inputs of its name, and inputs of one name are one.
void add_kernel(KernelProgram& program, const EntryPoint& kernel) {
  for (const KernelParameter& parameter : kernel.parameters) {
    const auto fed = std::ranges::find(program.outputs, parameter.name, &KernelParameter::name);
    const auto same = std::ranges::find(program.inputs, parameter.name, &KernelParameter::name);
    const bool is_fed = fed != program.outputs.end();
    if (parameter.is_output()) {
      if (is_fed) program.outputs.erase(fed);
      program.outputs.push_back(parameter);
      continue;
    }
    if (!is_fed && same == program.inputs.end()) {
      program.inputs.push_back(parameter);
      continue;
    }
    KernelParameter& earlier = is_fed ? *fed : *same;
    const auto fail = [&](const std::string& here, const std::string& there) {
      throw InputError(fmt::format("{}:{}: '{}' is {} here, but {} on line {}", program.source.file,
                                   parameter.line, parameter.name, here, there, earlier.line));
    };
    if (earlier.type.name != parameter.type.name) fail(parameter.type.name, earlier.type.name);
    if (parameter.role == Role::constant && earlier.role != Role::constant)
      fail("a uniform", "a stream");
    if (parameter.role != Role::constant && earlier.role == Role::constant)
      fail("a stream", "a uniform");
    if (!is_fed && parameter.role == Role::gather) earlier = parameter;
  }
  program.name += (program.kernels.empty() ? "" : ",") + kernel.name;
  program.kernels.push_back(
      {kernel.name, kernel.parameters, static_cast<int>(kernel.group.size())});
}

/// Returns false if the last kernel has no one output of the function's type.
bool add_reduction(KernelProgram& program, const EntryPoint& function) {
  const KernelParameter& first = function.parameters.front();
  program.reduction = function.name;
  if (program.kernels.empty()) {
    program.name = function.name;
    program.inputs = {
        {.name = first.name, .role = Role::gather, .type = first.type, .line = function.line}};
    program.outputs = {
        {.name = function.name, .role = Role::output, .type = first.type, .line = function.line}};
    return true;
  }
  program.outputs.erase(program.outputs.begin(), program.outputs.end() - 1);
  return std::ranges::count_if(program.kernels.back().parameters, &KernelParameter::is_output) ==
             1 &&
         program.outputs.front().type.name == first.type.name;
}

[[noreturn]] void ask_for_name(const std::string& problem, const std::vector<EntryPoint>& entries) {
  std::vector<Remedy> remedies;
  remedies.reserve(entries.size());
  for (const EntryPoint& entry : entries) remedies.push_back({"kernel", entry.name});
  throw InputError(problem, remedies);
}

std::optional<Backend> own_backend_of(const KernelSource& source) {
  if (source.file.ends_with(".comp")) return Backend::gl_compute;
  if (source.file.ends_with(".cu")) return Backend::cuda;
  return std::nullopt;
}

/// What every device of the back end can do, with no driver's faults to avoid.
detail::stream::StreamLimits portable_limits(Backend backend) {
  using detail::stream::Dialect;
  switch (backend) {
    case Backend::cuda: return {.dialect = Dialect::cuda, .shared_bytes = 48 << 10};
    case Backend::gl_fragment: return {.texture_width = 1024, .most_bindings = 16};
    case Backend::cpu: return {.dialect = Dialect::host, .waits_for_memory = false};
    default: return {};
  }
}

std::string emit_kernel(const KernelFile& file, const EntryPoint& kernel, Backend backend,
                        int axes) {
  using namespace detail::stream;
  StreamLimits limits = portable_limits(backend);
  limits.shared_bytes = limits.most_threads = std::numeric_limits<int>::max();
  const std::string refusal = refusal_of(file, kernel, backend, limits);
  if (!refusal.empty()) throw UnsupportedError(refusal);

  const int rank = kernel.group.empty()
                       ? (kernel.needs.axes > 0 && axes > 0 ? axes : std::max(kernel.needs.axes, 1))
                       : static_cast<int>(kernel.group.size());
  PassPlan plan{rank, plan_threads(kernel, rank, {}, limits)};
  for (const KernelParameter& parameter : kernel.parameters) {
    plan.parameters.push_back(
        {.feed = parameter.role == Role::constant ? Feed::value : Feed::stream,
         .planes = static_cast<int>(planes_of(parameter.type.layout, limits).size())});
  }
  return write_pass(file, kernel, plan, limits, Audience::reader).source.text;
}

}  // namespace

KernelSource read_kernel(const std::filesystem::path& path) {
  const detail::io::InputFile file(path, {});
  // Code is ASCII, and a compiler passes over any bytes in a comment.
  const std::string_view text = file.encoding().empty() ? file.bytes() : file.text();
  return file.if_unchanged(KernelSource{std::string(text), file.name()});
}

std::int64_t count_of(const Extents& extents) {
  return std::reduce(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

std::string KernelParameter::name_of(const StreamField& field) const {
  return field.name.empty() ? name : name + "." + field.name;
}

Array KernelParameter::array_of(const StreamField& field, std::span<const double> numbers) const {
  if (numbers.size() % field.words != 0) {
    throw InputError(fmt::format("'{}' is of type {}, which takes {} numbers, not {}",
                                 name_of(field), field.type, field.words, numbers.size()));
  }
  Extents shape = field.axes;
  const std::int64_t count = std::ssize(numbers) / field.words;
  if (count > 1) shape.insert(shape.begin(), count);
  const Array array = zeros(field.word_type, shape);
  for (std::int64_t place = 0; place < std::ssize(numbers); ++place) {
    if (set_value(array, place, numbers[place])) continue;
    throw InputError(fmt::format("'{}' is of type {}, which cannot hold {}", name_of(field),
                                 field.type, numbers[place]));
  }
  return array;
}

bool KernelParameter::takes_iterator() const {
  return role == Role::input && type.fields.front().name.empty() && type.name != "mat4";
}

bool KernelParameter::can_borrow(const Array& array) const {
  return !type.layout.empty() && detail::stream::is_plain(type) &&
         detail::stream::can_borrow(type.layout, array);
}

KernelProgram choose_program(const KernelSource& source, std::string_view names) {
  KernelProgram program{.source = source, .own_backend = own_backend_of(source)};
  if (program.own_backend) {
    program.name = names;
    return program;
  }
  const KernelFile file(source.text, source.file);
  std::vector<EntryPoint> entries = file.entry_points();
  if (entries.empty()) throw InputError(source.file + ": there is no kernel or reduce function");
  if (names.empty()) {
    std::ranges::stable_sort(entries, {}, &EntryPoint::is_reduction);
    if (!entries[0].is_reduction) add_kernel(program, entries[0]);
    const std::size_t kernels = program.kernels.size();
    if (entries.size() == kernels ||
        (entries.size() == kernels + 1 && entries.back().is_reduction &&
         add_reduction(program, entries.back()))) {
      return program;
    }
    ask_for_name(source.file + ": there are several functions that could be run", entries);
  }
  for (const auto part : std::views::split(names, ',')) {
    const std::string_view name = detail::io::trim({part.begin(), part.end()});
    const auto found = std::ranges::find(entries, name, &EntryPoint::name);
    if (found == entries.end()) {
      ask_for_name(fmt::format("{}: there is no kernel or reduce function '{}'", source.file, name),
                   entries);
    }
    if (!program.reduction.empty()) {
      throw InputError(fmt::format("{}: the reduce function '{}' must come last", source.file,
                                   program.reduction));
    }
    if (!found->is_reduction) {
      add_kernel(program, *found);
    } else if (!add_reduction(program, *found)) {
      throw InputError(fmt::format("{}:{}: '{}' follows a kernel with just one output, of type {}",
                                   source.file, found->line, name, found->parameters[0].type.name));
    }
  }
  return program;
}

std::vector<std::string> function_names(const KernelSource& source) {
  if (own_backend_of(source)) return {};
  const KernelFile file(source.text, source.file);
  std::vector<std::string> names(file.entry_points().size());
  std::ranges::transform(file.entry_points(), names.begin(), &EntryPoint::name);
  return names;
}

std::string emit_source(const KernelProgram& program, Backend backend, int axes) {
  const KernelSource& source = program.source;
  if (program.own_backend) throw InputError(source.file + " is a back end's own source already");
  const KernelFile file(source.text, source.file);
  std::vector<std::string> sources;
  sources.reserve(program.kernels.size());
  for (const KernelStage& stage : program.kernels) {
    sources.push_back(emit_kernel(file, file.find(stage.name, false), backend, axes));
  }
  if (!program.reduction.empty()) {
    const KernelFile pass =
        with_reduction_pass(file, file.find(program.reduction, true), portable_limits(backend),
                            detail::stream::ReductionPass::groups);
    sources.push_back(emit_kernel(pass, pass.entry_points().back(), backend, 0));
  }
  return fmt::format("{}", fmt::join(sources, fmt::format("\n{:/<100}\n\n", "")));
}

StreamType stream_type(std::string_view name) {
  if (!detail::stream::is_builtin_type(name)) {
    throw InputError(
        fmt::format("a stream holds float, int, uint, their vectors or mat4, not '{}'", name));
  }
  return choose_program({fmt::format("kernel void fill(out {} element) {{}}", name)})
      .outputs[0]
      .type;
}

}  // namespace runnel
