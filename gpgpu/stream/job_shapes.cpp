// The shapes of a job: of its inputs, of what each kernel runs over, and of its results.
#include <fmt/format.h>

#include <algorithm>

#include "runnel/error.hpp"
#include "runnel/kernel_program.hpp"
#include "stream/job_runner.hpp"
#include "stream/operand.hpp"
#include "stream/storage.hpp"

namespace runnel {
namespace detail::stream {
namespace {

/// The array's extents, less the field's own axes.
Extents stream_axes(const std::string& name, const StreamField& field, const Array& array) {
  const Extents& shape = array.extents();
  const Extents& own = field.axes;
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

const KernelParameter& named(std::span<const KernelParameter> parameters, const std::string& name,
                             const KernelProgram& program, std::string_view role) {
  const auto found = std::ranges::find(parameters, name, &KernelParameter::name);
  if (found != parameters.end()) return *found;
  std::vector<std::string_view> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), &KernelParameter::name);
  throw InputError(fmt::format("{} has no {} '{}'\nIts {}s are: {}", program.name, role, name, role,
                               fmt::join(names, ", ")));
}

class ShapeFinder {
 public:
  ShapeFinder(const KernelProgram& program, const KernelJob& job) : program_(program), job_(job) {
    for (std::size_t i = 0; i < program.inputs.size(); ++i) {
      const KernelInput& input = job.inputs[i];
      const Extents extents = input_extents(program.inputs[i], input);
      inputs_[program.inputs[i].name] = input.is_iterator ? std::nullopt : std::optional(extents);
    }
  }

  KernelShapes find() && {
    for (const KernelStage& stage : program_.kernels) add(stage);
    for (const auto& [input, output] : job_.feeds) {
      const std::optional<Extents>& before = inputs_.at(input);
      const Extents& after = shapes_.streams.at(output);
      if (!before || count_of(*before) == 1 || *before == after) continue;
      throw InputError(fmt::format("'{}' has shape {}, so it cannot feed '{}', which has {}",
                                   output, shape_text(after), input, shape_text(*before)));
    }
    if (!program_.reduction.empty()) {
      shapes_.results = {reduced()};
    } else {
      for (const KernelParameter& output : program_.outputs) {
        shapes_.results.push_back(shapes_.streams.at(output.name));
      }
    }
    return std::move(shapes_);
  }

 private:
  /// The shape that was given by name, unless it is that of the reduction's result.
  [[nodiscard]] std::optional<Extents> given(const KernelParameter& output) const {
    const auto found = job_.shapes.find(output.name);
    const bool is_reduced = !program_.reduction.empty() && output.role == Role::output &&
                            output.name == program_.outputs.front().name;
    if (found == job_.shapes.end() || is_reduced) return std::nullopt;
    return found->second;
  }

  void add(const KernelStage& stage) {
    std::optional<Extents> domain = job_.shape;
    std::vector<std::optional<Extents>> known;
    for (const KernelParameter& parameter : stage.parameters) {
      const auto fed = shapes_.streams.find(parameter.name);
      known.push_back(parameter.is_output()          ? std::nullopt
                      : fed != shapes_.streams.end() ? fed->second
                                                     : inputs_.at(parameter.name));
      if (parameter.role == Role::output && given(parameter)) domain = given(parameter);
    }
    if (!domain) domain = default_domain(stage.name, stage.parameters, known);
    if (!domain->empty()) check_extents(*domain);
    shapes_.domains.push_back(*domain);
    for (const KernelParameter& parameter : stage.parameters) {
      if (parameter.role == Role::scatter) shapes_.streams[parameter.name] = scattered(parameter);
      if (parameter.role != Role::output) continue;
      if (given(parameter).value_or(*domain) != *domain) {
        throw InputError(fmt::format("the outputs of {} must agree in shape", stage.name));
      }
      shapes_.streams[parameter.name] = *domain;
    }
  }

  [[nodiscard]] Extents scattered(const KernelParameter& array) const {
    std::optional<Extents> shape = given(array);
    for (const auto& [input, output] : job_.feeds) {
      if (!shape && output == array.name) shape = inputs_.at(input);
    }
    if (!shape || std::ssize(*shape) != array.rank) {
      const std::string_view sizes = std::string_view("N,N,N,N").substr(0, 2 * array.rank - 1);
      throw InputError(
          fmt::format("{}:{}: the scatter array '{}' needs a shape of {} {}", program_.source.file,
                      array.line, array.name, array.rank, array.rank == 1 ? "axis" : "axes"),
          {{"shape", fmt::format("{}={}", array.name, sizes)}});
    }
    check_extents(*shape);
    return *shape;
  }

  [[nodiscard]] Extents reduced() {
    const KernelParameter& output = program_.outputs.front();
    const bool is_alone = program_.kernels.empty();
    if (is_alone && !inputs_.begin()->second)
      throw InputError("a reduction takes an array, and no iterator");
    if (is_alone) shapes_.domains = {*inputs_.begin()->second};
    Extents terms = is_alone ? shapes_.domains.front() : shapes_.streams.at(output.name);
    std::optional<Extents> shape = is_alone ? job_.shape : std::nullopt;
    if (output.role == Role::output && job_.shapes.contains(output.name))
      shape = job_.shapes.at(output.name);
    if (shape && job_.axis) throw InputError("a reduction takes an axis or a shape, and not both");
    if (!job_.axis) return shape.value_or(Extents());
    const int axis = *job_.axis;
    if (axis < -std::ssize(terms) || axis >= std::ssize(terms)) {
      throw InputError(
          fmt::format("there is no axis {} in a stream of shape {}", axis, shape_text(terms)));
    }
    terms.erase((axis < 0 ? terms.end() : terms.begin()) + axis);
    return terms;
  }

  const KernelProgram& program_;
  const KernelJob& job_;
  std::map<std::string, std::optional<Extents>> inputs_;
  KernelShapes shapes_;
};

/// What does not depend on the inputs' values.
void check_job(const KernelProgram& program, const KernelJob& job) {
  if (job.inputs.size() != program.inputs.size()) {
    throw InputError(fmt::format("{} takes {} inputs, not {}", program.name, program.inputs.size(),
                                 job.inputs.size()));
  }
  if (job.steps < 1 || job.steps > std::numeric_limits<int>::max()) {
    throw InputError(
        fmt::format("there are 1 to {} steps, not {}", std::numeric_limits<int>::max(), job.steps));
  }
  if (job.axis && program.reduction.empty()) {
    throw InputError(fmt::format("an axis is for a reduction, and {} is a kernel", program.name));
  }
  if (job.steps > 1 && program.kernels.empty() && !program.own_backend) {
    throw InputError(fmt::format("steps are for a kernel, and {} is a reduction", program.name));
  }
  if (!program.own_backend && (!job.groups.empty() || !job.block.empty() || job.shared_bytes > 0)) {
    throw InputError(
        fmt::format("a launch is for a .comp or .cu file; {} runs over its output", program.name));
  }
  if (job.shapes.empty() && job.feeds.empty()) return;
  std::vector<KernelParameter> outputs = program.own_backend ? program.inputs : program.outputs;
  for (const KernelStage& stage : program.kernels) {
    for (const KernelParameter& parameter : stage.parameters) {
      if (parameter.is_output() &&
          std::ranges::count(outputs, parameter.name, &KernelParameter::name) == 0) {
        outputs.push_back(parameter);
      }
    }
  }
  for (const auto& [name, shape] : job.shapes)
    std::ignore = named(outputs, name, program, "output");
  for (const auto& [input_name, output_name] : job.feeds) {
    const KernelParameter& output = named(outputs, output_name, program, "output");
    const KernelParameter& input = named(program.inputs, input_name, program, "input");
    if (program.kernels.empty() && !program.own_backend)
      throw InputError("a reduction feeds nothing");
    if (input.role == Role::constant || output.role == Role::constant) {
      throw InputError(fmt::format("'{}' is a uniform, so nothing can feed it",
                                   input.role == Role::constant ? input.name : output.name));
    }
    if (input.type.name != output.type.name) {
      throw InputError(fmt::format("'{}' is of type {}, so it cannot feed '{}', of type {}",
                                   output.name, output.type.name, input.name, input.type.name));
    }
  }
}

}  // namespace
}  // namespace detail::stream

Extents input_extents(const KernelParameter& parameter, const KernelInput& input) {
  using namespace detail::stream;
  const std::vector<StreamField>& fields = parameter.type.fields;
  if (input.is_iterator) return {};
  if (input.stream) return input.stream->extents();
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

KernelShapes shapes_of(const KernelProgram& program, const KernelJob& job) {
  detail::stream::check_job(program, job);
  if (program.own_backend) return detail::stream::own_source_shapes(program, job);
  return detail::stream::ShapeFinder(program, job).find();
}

}  // namespace runnel
