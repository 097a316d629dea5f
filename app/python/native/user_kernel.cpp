// Calls a user's kernel program with host arrays: each becomes a stream, and each output an array.
#include "user_kernel.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include "adopted_array.hpp"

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

common::WordArray borrow_words(const WordArrays::mapped_type& array) {
  return {.shape = {array.shape_ptr(), array.shape_ptr() + array.ndim()},
          .words = {static_cast<const std::uint32_t*>(array.data()),
                    array.nbytes() / sizeof(std::uint32_t)}};
}

nb::dlpack::dtype word_type(char kind) {
  if (kind == 'f') return nb::dtype<float>();
  return kind == 'i' ? nb::dtype<std::int32_t>() : nb::dtype<std::uint32_t>();
}

/// An array for each field of each output in turn.
nb::list call_with_host_arrays(UserKernel& kernel, const WordArrays& arrays,
                               const WordArrays& iterators, const std::optional<Extents>& shape,
                               std::optional<int> axis) {
  std::vector<common::KernelResult> results;
  kernel.with_context([&](Context& context, const Monitor& monitor) {
    std::vector<KernelInput> given;
    for (const KernelParameter& parameter : kernel.program().inputs()) {
      given.push_back(host_input(parameter, arrays, iterators));
    }
    const KernelJob job = kernel.plan(std::move(given), shape, axis);
    const std::vector<AnyStream> outputs =
        kernel.run(context, job, common::upload_inputs(context, job, monitor));
    results = common::download_results(job, outputs, monitor);
  });
  nb::list list;
  for (const common::KernelResult& result : results) {
    const common::WordArray& array = result.array;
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
  if (context_ != nullptr) discard(*context_, std::move(compiled_));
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
  if (context_ == nullptr) context_ = &resident_context(options_);
  run_task(*context_, task);
}

std::vector<AnyStream> UserKernel::run(Context& context, const KernelJob& job,
                                       std::vector<Argument> inputs) {
  Compiled& functions = *compiled_;
  if (!functions) functions.emplace(context, program_);
  return common::LoadedJob(context, *functions, job, std::move(inputs)).run();
}

KernelInput host_input(const KernelParameter& parameter, const WordArrays& arrays,
                       const WordArrays& iterators) {
  if (!iterators.contains(parameter.name)) {
    std::map<std::string, common::WordArray> fields;
    for (const auto& [name, array] : arrays) fields.emplace(name, borrow_words(array));
    return common::load_input(parameter, {}, 1, {}, fields);
  }
  const auto words = borrow_words(iterators.at(parameter.name)).words;
  const auto middle = words.begin() + std::ssize(words) / 2;
  return detail::AnyIterator{{parameter.type.layout, {words.begin(), middle}},
                             {parameter.type.layout, {middle, words.end()}}};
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
