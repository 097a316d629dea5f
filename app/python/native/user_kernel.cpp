// A user's kernel program, which stays compiled between calls, its streams, and its workloads.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>

#include <memory>
#include <optional>

#include "common/kernel_bindings.hpp"
#include "measure/report/report.hpp"
#include "module.hpp"
#include "runnel/array_io.hpp"
#include "runnel/kernel_program.hpp"
#include "task.hpp"

namespace runnel::python {
namespace {

/// Python picks a function by `name`.
template <typename Work>
auto with_python_remedies(const Work& work) try {
  return work();
} catch (const InputError& error) {
  std::vector<Remedy> remedies = error.remedies();
  for (Remedy& remedy : remedies) {
    if (remedy.option == "kernel") remedy.option = "name";
  }
  throw InputError(error.what(), remedies);
}

KernelSource source_of(const nb::bytes& text, const nb::bytes& file) {
  return {{text.c_str(), text.size()}, file.c_str()};
}

/// The fields of _Parameter in runnel/_parameters.py.
nb::tuple describe_parameter(const KernelParameter& parameter) {
  nb::list fields;
  for (const StreamField& field : parameter.type.fields) {
    fields.append(nb::make_tuple(parameter.name_of(field), to_string(field.word_type), field.axes));
  }
  return nb::make_tuple(parameter.name, parameter.line, parameter.takes_iterator(), fields,
                        parameter.type.name, parameter.role == KernelParameter::Role::constant);
}

nb::list describe_parameters(const std::vector<KernelParameter>& parameters) {
  nb::list list;
  for (const KernelParameter& parameter : parameters) list.append(describe_parameter(parameter));
  return list;
}

/// A stream in a resident context, which drops it when no task is using that.
class UserStream {
 public:
  UserStream(PooledContext& context, KernelStream stream)
      : context_(&context), stream_(std::make_shared<KernelStream>(std::move(stream))) {}
  UserStream(const std::string& type, const Array& values, const ContextOptions& options)
      : context_(&resident_context(options)) {
    run_task(*context_, [&](Context& context, const Monitor&) {
      stream_ = std::make_shared<KernelStream>(context, stream_type(type), std::vector{values});
    });
  }
  UserStream(const UserStream&) = delete;
  UserStream(UserStream&&) = default;
  UserStream& operator=(const UserStream&) = delete;
  ~UserStream() {
    if (stream_) discard(*context_, std::move(stream_));
  }

  [[nodiscard]] const KernelStream& stream() const { return *stream_; }
  void read(const std::vector<Array>& arrays) const {
    run_task(*context_, [&](Context& context, const Monitor&) { stream_->read(context, arrays); });
  }

 private:
  PooledContext* context_;
  std::shared_ptr<KernelStream> stream_;
};

/// Nothing, a number, an array, an iterator's first value and step, or a stream.
using FieldValue =
    std::variant<std::monostate, double, Array, std::vector<Array>, const UserStream*>;

class UserKernel {
 public:
  /// Opens no device, unless it takes that device's compiler to read the text.
  UserKernel(const KernelSource& source, const std::string& name, const ContextOptions& options)
      : program_(choose_program(source, name)), options_(options) {
    if (program_.own_backend)
      on_device([&](CompiledProgram& compiled, const Monitor&) { program_ = compiled.program(); });
  }
  UserKernel(const UserKernel&) = delete;
  UserKernel& operator=(const UserKernel&) = delete;
  ~UserKernel() {
    if (context_ != nullptr) discard(*context_, std::move(compiled_));
  }

  [[nodiscard]] const KernelProgram& program() const { return program_; }

  /// Takes a value for each field of each input in turn. A stream stands for all its fields.
  [[nodiscard]] KernelJob plan(const std::vector<FieldValue>& values,
                               const KernelJob* settings) const {
    KernelJob job = settings != nullptr ? *settings : KernelJob();
    std::size_t next = 0;
    for (const KernelParameter& parameter : program_.inputs) {
      KernelInput& input = job.inputs.emplace_back();
      for (const StreamField& field : parameter.type.fields) {
        const FieldValue& value = values.at(next++);
        if (const auto* const number = std::get_if<double>(&value)) {
          input.arrays.push_back(parameter.array_of(field, {number, 1}));
        } else if (const auto* const array = std::get_if<Array>(&value)) {
          input.arrays.push_back(*array);
        } else if (const auto* const parts = std::get_if<std::vector<Array>>(&value)) {
          input = {*parts, true};
        } else if (const auto* const stream = std::get_if<const UserStream*>(&value)) {
          input.stream = (*stream)->stream();
        }
      }
    }
    return job;
  }

  /// With no arrays for the results, it gives streams.
  nb::list run(const KernelJob& job, const std::optional<std::vector<Array>>& results) {
    std::vector<KernelStream> streams;
    on_device([&](CompiledProgram& compiled, const Monitor& monitor) {
      streams = compiled
                    .run(job, {results ? std::span(*results) : std::span<const Array>(), !results,
                               monitor})
                    .streams;
    });
    nb::list kept;
    for (KernelStream& stream : streams) kept.append(UserStream(*context_, std::move(stream)));
    return kept;
  }

 private:
  void on_device(const std::function<void(CompiledProgram&, const Monitor&)>& work) {
    // Not sooner, so that a kernel made on import can still be called in a forked child.
    if (context_ == nullptr) context_ = &resident_context(options_);
    run_task(*context_, [&](Context& context, const Monitor& monitor) {
      if (!compiled_) compiled_ = std::make_shared<CompiledProgram>(context, program_);
      work(*compiled_, monitor);
    });
  }

  KernelProgram program_;
  ContextOptions options_;
  PooledContext* context_ = nullptr;
  std::shared_ptr<CompiledProgram> compiled_;
};

using NamedArrays = std::map<std::string, Array>;

/// What `verify` and `bench` share. Each source has its text, its file, and the name that picks in
/// it.
detail::measure::KernelWorkload workload_of(
    const std::vector<std::tuple<nb::bytes, nb::bytes, std::string>>& sources,
    const KernelJob& settings, const std::vector<std::string>& words, const NamedArrays& arrays,
    const NamedArrays& expected, double relative, double absolute) {
  std::vector<KernelProgram> rivals;
  rivals.reserve(sources.size());
  for (const auto& [text, file, name] : sources) {
    rivals.push_back(with_python_remedies([&, source = source_of(text, file), chosen = name] {
      return choose_program(source, chosen);
    }));
  }
  const common::KernelValues values{common::bind_inputs(rivals, words), arrays};
  detail::measure::KernelWorkload workload =
      common::make_workload(rivals, settings, values, {.ready = expected});
  workload.relative = relative;
  workload.absolute = absolute;
  return workload;
}

void bind_workloads(nb::module_& module) {
  using namespace detail::measure;
  nb::class_<KernelWorkload>(module, "KernelWorkload")
      .def(nb::new_(&workload_of), "sources"_a, "settings"_a, "words"_a, "arrays"_a, "expected"_a,
           "rtol"_a, "atol"_a)
      .def(
          "verify",
          [](const KernelWorkload& workload, const ContextOptions& where,
             const std::vector<std::string>& required) {
            VerifyOptions options{.selection = {.backend = where.backend}};
            for (const std::string& name : required)
              options.required.push_back(named(name, Backend::cpu));
            std::string json;
            run_task(ContextOptions{}, [&](Context&, const Monitor& monitor) {
              options.monitor = monitor;
              json = to_json(verify(where, workload, options));
            });
            return json;
          },
          "options"_a, "required"_a)
      .def(
          "bench",
          [](const KernelWorkload& workload, const ContextOptions& where,
             const std::vector<std::int64_t>& sizes, double budget) {
            std::string json;
            run_task(ContextOptions{}, [&](Context&, const Monitor& monitor) {
              json = to_json(bench(where, workload,
                                   {.selection = {.backend = where.backend},
                                    .sizes = sizes,
                                    .budget_seconds = budget,
                                    .monitor = monitor}));
            });
            return json;
          },
          "options"_a, "sizes"_a, "budget"_a);
}

void bind_images(nb::module_& module) {
  module.def(
      "read_image",
      [](const std::filesystem::path& path, std::optional<int> channels) {
        auto image = std::make_unique<Array>();
        run_task(ContextOptions{}, [&](Context&, const Monitor& monitor) {
          *image = read_image(path, ElementType::f32, channels, monitor);
        });
        const std::vector<std::size_t> shape(image->extents().begin(), image->extents().end());
        void* const data = image->data();
        const nb::capsule owner(image.release(),
                                [](void* array) noexcept { delete static_cast<Array*>(array); });
        return nb::ndarray<nb::numpy, float>(data, shape.size(), shape.data(), owner);
      },
      "path"_a, "channels"_a.none());
  module.def(
      "write_image",
      [](const std::filesystem::path& path, const Array& image) {
        run_task(ContextOptions{}, [&](Context&, const Monitor& monitor) {
          OutputSet files;
          write_image(files.open(path), image, monitor);
          files.commit();
        });
      },
      "path"_a, "image"_a);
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
  module.def(
      "describe_type",
      [](const std::string& type) { return describe_parameter({.type = stream_type(type)}); },
      "element"_a);
  nb::class_<KernelJob>(module, "KernelJob")
      .def(nb::init())
      .def_rw("shape", &KernelJob::shape)
      .def_rw("shapes", &KernelJob::shapes)
      .def_rw("axis", &KernelJob::axis)
      .def_rw("steps", &KernelJob::steps)
      .def_rw("feeds", &KernelJob::feeds)
      .def_rw("groups", &KernelJob::groups)
      .def_rw("block", &KernelJob::block)
      .def_rw("shared_bytes", &KernelJob::shared_bytes);
  nb::class_<UserStream>(module, "UserStream")
      .def(nb::init<const std::string&, const Array&, const ContextOptions&>(), "element"_a,
           "values"_a, "options"_a)
      .def_prop_ro("extents", [](const UserStream& self) { return self.stream().extents(); })
      .def_prop_ro("device",
                   [](const UserStream& self) { return fields_of(self.stream().device()); })
      .def("read", &UserStream::read, "arrays"_a);
  nb::class_<UserKernel>(module, "UserKernel")
      .def(
          "__init__",
          [](UserKernel* self, const nb::bytes& text, const nb::bytes& file,
             const std::string& name, const ContextOptions& options) {
            with_python_remedies(
                [&] { new (self) UserKernel(source_of(text, file), name, options); });
          },
          "text"_a, "file"_a, "name"_a, "options"_a)
      .def_prop_ro("name", [](const UserKernel& self) { return self.program().name; })
      .def_prop_ro("is_own_source",
                   [](const UserKernel& self) { return self.program().own_backend.has_value(); })
      .def_prop_ro(
          "inputs",
          [](const UserKernel& self) { return describe_parameters(self.program().inputs); })
      .def_prop_ro(
          "outputs",
          [](const UserKernel& self) { return describe_parameters(self.program().outputs); })
      .def(
          "emit",
          [](const UserKernel& self, const std::string& backend) {
            return emit_source(self.program(), named(backend, Backend::cpu));
          },
          "backend"_a)
      .def(
          "can_borrow",
          [](const UserKernel& self, std::size_t input, const Array& array) {
            return self.program().inputs.at(input).can_borrow(array);
          },
          "index"_a, "array"_a)
      .def("plan", &UserKernel::plan, "values"_a, "settings"_a.none())
      .def(
          "result_shapes",
          [](const UserKernel& self, const KernelJob& job) {
            return shapes_of(self.program(), job).results;
          },
          "job"_a)
      .def("run", &UserKernel::run, "job"_a, "results"_a.none());
  bind_workloads(module);
  bind_images(module);
}

}  // namespace runnel::python
