// Calls a user's kernel program with host arrays: each becomes a stream, and each output an array.
#include "user_kernel.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include <algorithm>

#include "adopted_array.hpp"
#include "core/progress.hpp"

namespace runnel::python {
namespace {

using common::KernelInput;
using common::KernelJob;
using common::KernelParameter;
using detail::AnyStream;
using detail::Argument;

common::KernelProgram choose_by_name(const KernelSource& source, const std::string& name) try {
  return common::choose_program(source, name);
} catch (const InputError& error) {
  std::vector<Remedy> remedies = error.remedies();
  for (Remedy& remedy : remedies) remedy.option = "name";
  throw InputError(error.what(), remedies);
}

common::Array borrow_words(const WordArrays::mapped_type& array) {
  return {.shape = {array.shape_ptr(), array.shape_ptr() + array.ndim()},
          .words = {static_cast<const std::uint32_t*>(array.data()),
                    array.nbytes() / sizeof(std::uint32_t)}};
}

/// Stream to array: one for each field.
std::vector<common::Array> to_arrays(const AnyStream& stream, const common::ElementType& type,
                                     const Extents& extents) {
  const auto words = std::make_shared<std::vector<std::uint32_t>>(
      common::allocate_words("the output", stream.size() * std::ssize(type.layout)));
  stream.read(std::as_writable_bytes(std::span(*words)));
  std::vector<common::Array> arrays(type.fields.size());
  std::ranges::transform(type.fields, arrays.begin(), [&](const common::Field& field) {
    return common::extract_field({extents, *words, words}, type, field);
  });
  return arrays;
}

nb::dlpack::dtype word_type(char kind) {
  if (kind == 'f') return nb::dtype<float>();
  return kind == 'i' ? nb::dtype<std::int32_t>() : nb::dtype<std::uint32_t>();
}

/// An array for each field of each output in turn.
nb::list call_with_host_arrays(UserKernel& kernel, const WordArrays& arrays,
                               const WordArrays& iterators, const std::optional<Extents>& shape,
                               std::optional<int> axis) {
  std::vector<common::Array> results;
  kernel.with_context([&](Context& context, const Monitor& monitor) {
    std::vector<KernelInput> given;
    for (const KernelParameter& parameter : kernel.program().inputs()) {
      given.push_back(host_input(parameter, arrays, iterators));
    }
    const KernelJob job = kernel.plan(std::move(given), shape, axis);
    std::vector<Argument> inputs;
    for (const KernelParameter& parameter : job.program.inputs()) {
      inputs.push_back(to_stream(context, parameter, job.inputs[inputs.size()]));
      detail::throw_if_stopped(monitor);
    }
    const std::vector<AnyStream> outputs = kernel.run(context, job, std::move(inputs));
    auto output = outputs.begin();
    for (const KernelParameter& parameter : job.program.outputs()) {
      detail::throw_if_stopped(monitor);
      const auto fields = to_arrays(*output, parameter.type, visible_extents(job));
      results.insert(results.end(), fields.begin(), fields.end());
      ++output;
    }
  });
  nb::list list;
  for (const common::Array& array : results) {
    list.append(adopted_array(array.words.data(), word_type(array.kind), array.shape, array.owner));
  }
  return list;
}

/// The fields of _Parameter in runnel/_kernel.py.
nb::list describe_parameters(const std::vector<KernelParameter>& parameters) {
  nb::list list;
  for (const KernelParameter& parameter : parameters) {
    nb::list fields;
    for (const common::Field& field : parameter.type.fields) {
      fields.append(nb::make_tuple(common::field_name(parameter.name, field),
                                   parameter.type.layout.substr(field.first_word, 1),
                                   common::field_axes(field)));
    }
    list.append(nb::make_tuple(parameter.name, parameter.line,
                               parameter.role == common::Role::input, fields));
  }
  return list;
}

}  // namespace

UserKernel::UserKernel(const KernelSource& source, const std::string& name,
                       const ContextOptions& options)
    : program_(choose_by_name(source, name)),
      options_(options),
      compiled_(std::make_shared<Compiled>()) {}

UserKernel::~UserKernel() {
  if (worker_) discard(*worker_, std::move(compiled_));
}

KernelJob UserKernel::plan(std::vector<KernelInput> inputs, const std::optional<Extents>& shape,
                           std::optional<int> axis) const {
  KernelJob job{.program = program_, .inputs = std::move(inputs)};
  job.extents = shape ? *shape : common::default_extents(job);
  if (!axis) return job;
  const int rank = static_cast<int>(job.extents.size());
  if (*axis < -rank || *axis >= rank) {
    throw InputError("there is no axis " + std::to_string(*axis) + " in a stream of shape " +
                     detail::stream::to_string(job.extents));
  }
  job.axis = (*axis + rank) % rank;
  return job;
}

void UserKernel::with_context(const Task& task) {
  // Not sooner, so that a kernel made on import can still be called in a forked child.
  if (!worker_) worker_ = resident_worker(options_);
  run_task(*worker_, task);
}

std::vector<AnyStream> UserKernel::run(Context& context, const KernelJob& job,
                                       std::vector<Argument> inputs) {
  auto& [kernel, reduction] = *compiled_;
  std::vector<AnyStream> outputs;
  if (program_.kernel.empty()) {
    outputs.push_back(std::get<AnyStream>(inputs.front()));
  } else {
    if (!kernel) kernel.emplace(context, program_.source, program_.kernel);
    for (std::int64_t place = 0; place < std::ssize(program_.parameters); ++place) {
      const KernelParameter& parameter = program_.parameters[place];
      if (parameter.role != common::Role::output) continue;
      outputs.push_back(
          new_stream(context, parameter.type, job.extents.empty() ? Extents{1} : job.extents));
      inputs.emplace(inputs.begin() + place, outputs.back());
    }
    kernel->run(inputs);
  }
  if (program_.reduction.empty()) return outputs;
  if (!reduction) reduction.emplace(context, program_.source, program_.reduction);
  return {job.axis ? reduction->run(outputs.front(), *job.axis) : reduction->run(outputs.front())};
}

Extents visible_extents(const KernelJob& job) {
  if (job.program.reduction.empty()) return job.extents;
  if (!job.axis) return {};
  Extents extents = job.extents;
  extents.erase(extents.begin() + *job.axis);
  return extents;
}

AnyStream new_stream(Context& context, const common::ElementType& type, const Extents& extents) {
  return {context, type.layout, type.layout.size() * sizeof(std::uint32_t), extents};
}

KernelInput host_input(const KernelParameter& parameter, const WordArrays& arrays,
                       const WordArrays& iterators) {
  if (!iterators.contains(parameter.name)) {
    std::map<std::string, common::Array> fields;
    for (const auto& [name, array] : arrays) fields.emplace(name, borrow_words(array));
    return common::load_input(parameter, {}, 1, {}, fields);
  }
  const auto words = borrow_words(iterators.at(parameter.name)).words;
  const auto middle = words.begin() + std::ssize(words) / 2;
  return detail::AnyIterator{{parameter.type.layout, {words.begin(), middle}},
                             {parameter.type.layout, {middle, words.end()}}};
}

Argument to_stream(Context& context, const KernelParameter& parameter, const KernelInput& input) {
  const auto* const elements = std::get_if<common::Elements>(&input);
  if (elements == nullptr) return std::get<detail::AnyIterator>(input);
  if (elements->extents.empty()) {
    return detail::AnyValue{parameter.type.layout,
                            {elements->words.begin(), elements->words.end()}};
  }
  AnyStream stream = new_stream(context, parameter.type, elements->extents);
  stream.write(std::as_bytes(elements->words));
  return stream;
}

void bind_user_kernel(nb::module_& module) {
  module.def(
      "read_kernel",
      [](const std::filesystem::path& path) {
        std::string text;
        run_task(ContextOptions{},
                 [&](Context&, const Monitor&) { text = read_kernel(path).text; });
        return nb::bytes(text.data(), text.size());
      },
      "path"_a);
  nb::class_<UserKernel>(module, "UserKernel")
      .def(
          "__init__",
          [](UserKernel* self, const nb::bytes& text, const nb::bytes& file,
             const std::string& name, const ContextOptions& options) {
            new (self) UserKernel({{text.c_str(), text.size()}, file.c_str()}, name, options);
          },
          "text"_a, "file"_a, "name"_a, "options"_a)
      .def_prop_ro("kernel", [](const UserKernel& self) { return self.program().kernel; })
      .def_prop_ro("reduction", [](const UserKernel& self) { return self.program().reduction; })
      .def_prop_ro(
          "inputs",
          [](const UserKernel& self) { return describe_parameters(self.program().inputs()); })
      .def_prop_ro(
          "outputs",
          [](const UserKernel& self) { return describe_parameters(self.program().outputs()); })
      .def("call", call_with_host_arrays, "arrays"_a, "iterators"_a, "shape"_a.none(),
           "axis"_a.none());
}

}  // namespace runnel::python
