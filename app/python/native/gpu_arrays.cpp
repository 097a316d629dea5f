// The jobs on CUDA arrays, which arrive through DLPack. runnel/_gpu.py has put them in C order and
// in a type that the job reads, and has allocated the results.
#include <nanobind/ndarray.h>

#include "cuda/arrays/arrays.hpp"
#include "module.hpp"
#include "worker.hpp"

namespace runnel::python {
namespace {

namespace cuda = detail::cuda;

/// Managed memory is another kind of device to DLPack, so the library checks where an array lies.
using GpuArray = nb::ndarray<nb::ro, nb::c_contig>;

/// Nothing writes the inputs, though they share a type with the outputs.
void* address_of(const GpuArray& array) {
  return const_cast<void*>(array.data());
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

}  // namespace

void bind_gpu_arrays(nb::module_& module) {
  module.def("gpu_paths", gpu_paths, "weights"_a, "directed"_a, "unweighted"_a, "sources"_a.none(),
             "distances"_a, "predecessors"_a.none(), "no_predecessor"_a, "options"_a);
  module.def("gpu_minplus", gpu_minplus, "a"_a, "b"_a, "out"_a, "options"_a);
}

}  // namespace runnel::python
