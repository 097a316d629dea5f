// What a kernel's text offers to run, and the shapes of a job. None of it needs a device.
#include "runnel/kernel_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "io/bytes/input_file.hpp"
#include "runnel/array_io.hpp"
#include "runnel/error.hpp"
#include "stream/storage.hpp"

namespace runnel {
namespace {

using detail::stream::EntryPoint;
using detail::stream::Role;
using detail::stream::shape_text;

bool is_output(const KernelParameter& parameter) {
  return parameter.role == Role::output;
}

KernelProgram program_of(const KernelSource& source, const EntryPoint& entry) {
  if (!entry.is_reduction) {
    return {.source = source, .kernel = entry.name, .parameters = entry.parameters};
  }
  const KernelParameter& first = entry.parameters.front();
  return {.source = source,
          .reduction = entry.name,
          .parameters = {
              {.name = first.name, .role = Role::gather, .type = first.type, .line = entry.line},
              {.name = entry.name, .role = Role::output, .type = first.type, .line = entry.line}}};
}

bool can_reduce(const EntryPoint& reduction, const KernelProgram& program) {
  const std::vector<KernelParameter> outputs = program.outputs();
  return outputs.size() == 1 && outputs.front().type.name == reduction.parameters.front().type.name;
}

[[noreturn]] void ask_for_name(const std::string& problem, const std::vector<EntryPoint>& entries) {
  std::vector<Remedy> remedies;
  remedies.reserve(entries.size());
  for (const EntryPoint& entry : entries) remedies.push_back({"kernel", entry.name});
  throw InputError(problem, remedies);
}

/// The array's extents, less the field's own axes.
Extents stream_axes(const std::string& name, const StreamField& field, const Array& array) {
  const Extents& shape = array.extents();
  const Extents own = field.axes();
  if (array.type() != field.word_type) {
    throw InputError(fmt::format("'{}' is of type {}, so its array must be of {}, not {}", name,
                                 field.type, to_string(field.word_type), to_string(array.type())));
  }
  if (shape.size() < own.size() || !std::equal(own.rbegin(), own.rend(), shape.rbegin())) {
    throw InputError(fmt::format("'{}' is of type {}, so its shape must be (..., {}), not {}", name,
                                 field.type, fmt::join(own, ", "), shape_text(shape)));
  }
  if (shape.size() - own.size() > most_stream_axes) {
    throw InputError(fmt::format("'{}' has shape {}, but a stream has at most {} axes", name,
                                 shape_text(shape), most_stream_axes));
  }
  return {shape.begin(), shape.end() - std::ssize(own)};
}

/// Shapes are aligned at their last axes, as in NumPy.
void cover(Extents& covered, const Extents& extents) {
  if (covered.size() < extents.size()) {
    covered.insert(covered.begin(), extents.size() - covered.size(), 1);
  }
  std::transform(
      extents.rbegin(), extents.rend(), covered.rbegin(), covered.rbegin(),
      [](std::int64_t a, std::int64_t b) { return a == 0 || b == 0 ? 0 : std::max(a, b); });
}

}  // namespace

KernelSource read_kernel(const std::filesystem::path& path) {
  const detail::io::InputFile file(path, {});
  return file.if_unchanged(KernelSource{std::string(file.bytes()), file.name()});
}

std::int64_t count_of(const Extents& extents) {
  return std::reduce(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

Extents StreamField::axes() const {
  if (type == "mat4") return {4, 4};
  return words == 1 ? Extents{} : Extents{words};
}

std::string KernelParameter::name_of(const StreamField& field) const {
  return field.name.empty() ? name : name + "." + field.name;
}

Array KernelParameter::array_of(const StreamField& field, std::span<const double> numbers) const {
  if (numbers.size() % field.words != 0) {
    throw InputError(fmt::format("'{}' is of type {}, which takes {} numbers, not {}",
                                 name_of(field), field.type, field.words, numbers.size()));
  }
  std::vector<std::uint32_t> words;
  for (const double number : numbers) {
    const std::optional<std::uint32_t> word = to_word(number, field.word_type);
    if (!word) {
      throw InputError(fmt::format("'{}' is of type {}, which cannot hold {}", name_of(field),
                                   field.type, number));
    }
    words.push_back(*word);
  }
  Extents shape = field.axes();
  const std::int64_t count = std::ssize(numbers) / field.words;
  if (count > 1) shape.insert(shape.begin(), count);
  return array_of_words(field.word_type, shape, std::move(words));
}

bool KernelParameter::takes_iterator() const {
  return role == Role::input && type.fields.front().name.empty() && type.name != "mat4";
}

bool KernelParameter::can_borrow(const Array& array) const {
  return detail::stream::is_plain(type) && detail::stream::can_borrow(type.layout, array);
}

std::vector<KernelParameter> KernelProgram::inputs() const {
  std::vector<KernelParameter> chosen = parameters;
  std::erase_if(chosen, is_output);
  return chosen;
}

std::vector<KernelParameter> KernelProgram::outputs() const {
  std::vector<KernelParameter> chosen = parameters;
  std::erase_if(chosen, std::not_fn(is_output));
  return chosen;
}

KernelProgram choose_program(const KernelSource& source, std::string_view name) {
  const detail::stream::KernelFile file(source.text, source.file);
  std::vector<EntryPoint> entries = file.entry_points();
  if (entries.empty()) throw InputError(source.file + ": there is no kernel or reduce function");
  if (!name.empty()) {
    const auto found = std::ranges::find(entries, name, &EntryPoint::name);
    if (found != entries.end()) return program_of(source, *found);
    ask_for_name(fmt::format("{}: there is no kernel or reduce function '{}'", source.file, name),
                 entries);
  }
  if (entries.size() == 1) return program_of(source, entries.front());

  std::ranges::stable_sort(entries, {}, &EntryPoint::is_reduction);
  if (entries.size() == 2 && !entries[0].is_reduction && entries[1].is_reduction) {
    KernelProgram program = program_of(source, entries[0]);
    program.reduction = entries[1].name;
    if (can_reduce(entries[1], program)) return program;
  }
  ask_for_name(source.file + ": there are several functions that could be run", entries);
}

std::vector<std::string> function_names(const KernelSource& source) {
  const detail::stream::KernelFile file(source.text, source.file);
  std::vector<std::string> names(file.entry_points().size());
  std::ranges::transform(file.entry_points(), names.begin(), &EntryPoint::name);
  return names;
}

Extents input_extents(const KernelParameter& parameter, const KernelInput& input) {
  const std::vector<StreamField>& fields = parameter.type.fields;
  if (input.is_iterator) return {};
  if (input.arrays.size() != fields.size()) {
    throw InputError(fmt::format("'{}' takes {} arrays, not {}", parameter.name, fields.size(),
                                 input.arrays.size()));
  }
  Extents shared;
  std::string shared_by;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const std::string name = parameter.name_of(fields[index]);
    Extents extents = stream_axes(name, fields[index], input.arrays[index]);
    if (extents.empty()) continue;
    if (!shared.empty() && extents != shared) {
      throw InputError(fmt::format("'{}' has {} elements, but '{}' has {}", name,
                                   shape_text(extents), shared_by, shape_text(shared)));
    }
    shared = std::move(extents);
    shared_by = name;
  }
  if (parameter.role == Role::gather && shared.empty())
    shared.assign(std::max(parameter.rank, 1), 1);
  if (parameter.role != Role::constant) return shared;
  if (count_of(shared) == 1) return {};
  throw InputError(fmt::format("'{}' is a uniform, so it takes one {}, not {}", parameter.name,
                               parameter.type.name, count_of(shared)));
}

Extents KernelJob::default_extents() const {
  Extents largest;
  Extents first_gather;
  bool has_value = false;
  bool has_iterator = false;
  std::size_t index = 0;
  for (const KernelParameter& parameter : program.parameters) {
    if (is_output(parameter)) continue;
    const KernelInput& input = inputs.at(index++);
    const Extents own = input_extents(parameter, input);
    has_iterator |= input.is_iterator;
    has_value |= parameter.role == Role::input;
    if (parameter.role != Role::gather) cover(largest, own);
    if (parameter.role == Role::gather && first_gather.empty()) first_gather = own;
  }
  if (!largest.empty()) return largest;
  if (!first_gather.empty() || (has_value && !has_iterator)) return first_gather;
  throw InputError(
      fmt::format("no input of {} is an array, so its output has no shape", program.name()),
      {{"shape", "N"}});
}

Extents KernelJob::result_extents() const {
  if (!extents.empty()) detail::stream::check_extents(extents);
  if (program.reduction.empty()) return extents;
  if (!axis) return {};
  if (*axis < -std::ssize(extents) || *axis >= std::ssize(extents)) {
    throw InputError(
        fmt::format("there is no axis {} in a stream of shape {}", *axis, shape_text(extents)));
  }
  Extents rest = extents;
  rest.erase((*axis < 0 ? rest.end() : rest.begin()) + *axis);
  return rest;
}

}  // namespace runnel
