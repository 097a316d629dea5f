// A user's kernel program, which stays compiled between calls.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/variant.h>

#include <memory>
#include <optional>

#include "module.hpp"
#include "runnel/kernel_program.hpp"
#include "task.hpp"

namespace runnel::python {
namespace {

KernelProgram choose_by_name(const KernelSource& source, const std::string& name) try {
  return choose_program(source, name);
} catch (const InputError& error) {
  std::vector<Remedy> remedies = error.remedies();
  for (Remedy& remedy : remedies) remedy.option = "name";
  throw InputError(error.what(), remedies);
}

/// A number, an array, or an iterator's first value and step.
using FieldValue = std::variant<double, Array, std::vector<Array>>;

class UserKernel {
 public:
  /// Checks the text's declarations, and opens no device.
  UserKernel(const KernelSource& source, const std::string& name, const ContextOptions& options)
      : program_(choose_by_name(source, name)), inputs_(program_.inputs()), options_(options) {}
  UserKernel(const UserKernel&) = delete;
  UserKernel& operator=(const UserKernel&) = delete;
  ~UserKernel() {
    if (context_ != nullptr) discard(*context_, std::move(compiled_));
  }

  [[nodiscard]] const KernelProgram& program() const { return program_; }

  [[nodiscard]] bool can_borrow(std::size_t input, const Array& array) const {
    return inputs_.at(input).can_borrow(array);
  }

  /// Takes a value for each field of each input in turn.
  [[nodiscard]] KernelJob plan(const std::vector<FieldValue>& values,
                               const std::optional<Extents>& shape, std::optional<int> axis) const {
    KernelJob job{.program = program_, .axis = axis};
    std::size_t next = 0;
    for (const KernelParameter& parameter : inputs_) {
      KernelInput& input = job.inputs.emplace_back();
      for (const StreamField& field : parameter.type.fields) {
        const FieldValue& value = values.at(next++);
        if (const auto* const number = std::get_if<double>(&value)) {
          input.arrays.push_back(parameter.array_of(field, {number, 1}));
        } else if (const auto* const array = std::get_if<Array>(&value)) {
          input.arrays.push_back(*array);
        } else {
          input = {std::get<std::vector<Array>>(value), true};
        }
      }
    }
    job.extents = shape ? *shape : job.default_extents();
    return job;
  }

  void run(const KernelJob& job, const std::vector<Array>& results) {
    // Not sooner, so that a kernel made on import can still be called in a forked child.
    if (context_ == nullptr) context_ = &resident_context(options_);
    run_task(*context_, [&](Context& context, const Monitor& monitor) {
      if (!compiled_) compiled_ = std::make_shared<CompiledProgram>(context, program_);
      compiled_->run(job, {.results = results, .monitor = monitor});
    });
  }

 private:
  KernelProgram program_;
  std::vector<KernelParameter> inputs_;
  ContextOptions options_;
  PooledContext* context_ = nullptr;
  std::shared_ptr<CompiledProgram> compiled_;
};

/// The fields of _Parameter in runnel/_kernel.py.
nb::list describe_parameters(const std::vector<KernelParameter>& parameters) {
  nb::list list;
  for (const KernelParameter& parameter : parameters) {
    nb::list fields;
    for (const StreamField& field : parameter.type.fields) {
      fields.append(
          nb::make_tuple(parameter.name_of(field), to_string(field.word_type), field.axes()));
    }
    list.append(nb::make_tuple(parameter.name, parameter.line, parameter.takes_iterator(), fields));
  }
  return list;
}

}  // namespace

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
  nb::class_<KernelJob>(module, "KernelJob").def("result_shape", &KernelJob::result_extents);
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
      .def("can_borrow", &UserKernel::can_borrow, "index"_a, "array"_a)
      .def("plan", &UserKernel::plan, "values"_a, "shape"_a.none(), "axis"_a.none())
      .def("run", &UserKernel::run, "job"_a, "results"_a);
}

}  // namespace runnel::python
