// The jobs on CUDA arrays, which arrive through DLPack. runnel/_gpu.py has put them in C order and
// in a type that the job reads, and has allocated the results.
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>

#include "cuda/arrays/arrays.hpp"
#include "module.hpp"
#include "user_kernel.hpp"

namespace runnel::python {
namespace {

namespace cuda = detail::cuda;

/// Managed memory is another kind of device to DLPack, so the library checks where an array lies.
using GpuArray = nb::ndarray<nb::ro, nb::c_contig>;

/// Nothing writes the inputs, though they share a type with the outputs.
void* address_of(const GpuArray& array) {
  return const_cast<void*>(array.data());
}

cuda::Array rows_of(const GpuArray& array, std::int64_t columns, ElementType type) {
  return {address_of(array), type, static_cast<std::int64_t>(array.size()) / columns, columns};
}

cuda::Array matrix_of(const GpuArray& array) {
  const nb::dlpack::dtype type = array.dtype();
  return {address_of(array),
          type == nb::dtype<std::uint8_t>()   ? ElementType::u8
          : type == nb::dtype<std::int32_t>() ? ElementType::i32
          : type == nb::dtype<float>()        ? ElementType::f32
                                              : ElementType::f64,
          static_cast<std::int64_t>(array.shape(0)), static_cast<std::int64_t>(array.shape(1))};
}

void gpu_paths(const GpuArray& weights, bool directed, bool unweighted,
               const std::optional<std::vector<std::int64_t>>& sources, const GpuArray& distances,
               const std::optional<GpuArray>& predecessors, std::int32_t no_predecessor,
               const ContextOptions& options) {
  const cuda::PathRequest request{
      .weights = matrix_of(weights),
      .directed = directed,
      .unweighted = unweighted,
      .sources = sources,
      .distances = matrix_of(distances),
      .predecessors =
          predecessors ? static_cast<std::int32_t*>(address_of(*predecessors)) : nullptr,
      .no_predecessor = no_predecessor};
  run_task(options, [&](Context& context, const Monitor& monitor) {
    cuda::find_array_paths(context.engine(), request, monitor);
  });
}

void gpu_minplus(const GpuArray& a, const GpuArray& b, const GpuArray& out,
                 const ContextOptions& options) {
  run_task(options, [&](Context& context, const Monitor& monitor) {
    cuda::multiply_min_plus(context.engine(), matrix_of(a), matrix_of(b), matrix_of(out), monitor);
  });
}

void gpu_mat4(const GpuArray& a, const GpuArray& b, const GpuArray& out, bool pretransposed,
              const ContextOptions& options) {
  const auto matrices = [](const GpuArray& array) { return rows_of(array, 16, ElementType::f32); };
  run_task(options, [&](Context& context, const Monitor&) {
    cuda::multiply_mat4(context.engine(), matrices(a), matrices(b), matrices(out),
                        pretransposed ? Mat4Form::pretransposed : Mat4Form::plain);
  });
}

nb::dict gpu_match(const GpuArray& query, const GpuArray& train, const MatchOptions& rules,
                   const GpuArray& indices, const GpuArray& scores, const ContextOptions& options) {
  RunRecord run;
  run_task(options, [&](Context& context, const Monitor& monitor) {
    run = cuda::match_arrays(
        context.engine(), matrix_of(query), matrix_of(train), rules,
        {static_cast<std::int64_t*>(address_of(indices)), static_cast<double*>(address_of(scores))},
        monitor);
  });
  return fields_of(run);
}

/// An input on the GPU: an array for each of its fields, and the extents that they share.
struct GpuInput {
  GpuInput(const common::KernelParameter& parameter, const std::map<std::string, GpuArray>& all) {
    std::vector<common::WordArray> shapes;
    for (const common::Field& field : parameter.type.fields) {
      const GpuArray& array =
          fields.emplace_back(all.at(common::field_name(parameter.name, field)));
      shapes.push_back({.shape = {array.shape_ptr(), array.shape_ptr() + array.ndim()}});
    }
    extents = common::shared_extents(parameter.name, parameter.type, shapes);
    if (parameter.role == common::Role::constant) {
      throw InputError("'" + parameter.name + "' is a uniform, so it takes one " +
                       parameter.type.name + ", not an array of them");
    }
  }

  std::vector<GpuArray> fields;
  Extents extents;
};

/// Calls move(places, array) for each field of a type, with the arrays from `next` on.
template <typename Move>
void for_each_field(const common::StreamType& type, std::vector<GpuArray>::const_iterator& next,
                    Move move) {
  for (const common::Field& field : type.fields) {
    move(common::word_places(field), rows_of(*next++, field.words, ElementType::i32));
  }
}

/// As UserKernel.call, with some inputs in `on_gpu`. `allocate` takes the outputs' extents, and
/// gives an array for each field of each in turn.
nb::object gpu_call(UserKernel& kernel, const WordArrays& arrays, const WordArrays& iterators,
                    const std::map<std::string, GpuArray>& on_gpu,
                    const std::optional<Extents>& shape, std::optional<int> axis,
                    const nb::callable& allocate) {
  std::map<std::string, GpuInput> gpu_inputs;
  std::vector<common::KernelInput> inputs;
  for (const common::KernelParameter& parameter : kernel.program().inputs()) {
    if (on_gpu.contains(common::field_name(parameter.name, parameter.type.fields.front()))) {
      const GpuInput& input =
          gpu_inputs.try_emplace(parameter.name, parameter, on_gpu).first->second;
      inputs.emplace_back(common::Elements{.extents = input.extents});
    } else {
      inputs.push_back(host_input(parameter, arrays, iterators));
    }
  }
  const common::KernelJob job = kernel.plan(std::move(inputs), shape, axis);
  nb::object results = allocate(common::result_extents(job));
  const auto outputs = nb::cast<std::vector<GpuArray>>(results);

  kernel.with_context([&](Context& context, const Monitor&) {
    std::vector<detail::Argument> arguments;
    for (const common::KernelParameter& parameter : job.program.inputs()) {
      if (!gpu_inputs.contains(parameter.name)) {
        arguments.push_back(
            common::upload_input(context, parameter.type, job.inputs[arguments.size()]));
        continue;
      }
      const GpuInput& input = gpu_inputs.at(parameter.name);
      const detail::AnyStream stream =
          common::allocate_stream(context, parameter.type, input.extents);
      auto next = input.fields.cbegin();
      for_each_field(parameter.type, next, [&](const auto& places, const cuda::Array& array) {
        cuda::write_field(context.engine(), stream, places, array);
      });
      arguments.emplace_back(stream);
    }
    const std::vector<detail::AnyStream> streams = kernel.run(context, job, std::move(arguments));
    auto stream = streams.begin();
    auto next = outputs.cbegin();
    for (const common::KernelParameter& parameter : job.program.outputs()) {
      for_each_field(parameter.type, next, [&](const auto& places, const cuda::Array& array) {
        cuda::read_field(context.engine(), *stream, places, array);
      });
      ++stream;
    }
  });
  return results;
}

}  // namespace

void bind_gpu_arrays(nb::module_& module) {
  module.def("gpu_paths", gpu_paths, "weights"_a, "directed"_a, "unweighted"_a, "sources"_a.none(),
             "distances"_a, "predecessors"_a.none(), "no_predecessor"_a, "options"_a);
  module.def("gpu_minplus", gpu_minplus, "a"_a, "b"_a, "out"_a, "options"_a);
  module.def("gpu_mat4", gpu_mat4, "a"_a, "b"_a, "out"_a, "pretransposed"_a, "options"_a);
  module.def("gpu_match", gpu_match, "query"_a, "train"_a, "rules"_a, "indices"_a, "scores"_a,
             "options"_a);
  module.def("gpu_call", gpu_call, "kernel"_a, "arrays"_a, "iterators"_a, "on_gpu"_a,
             "shape"_a.none(), "axis"_a.none(), "allocate"_a);
}

}  // namespace runnel::python
