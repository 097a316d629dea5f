#include <algorithm>
#include <type_traits>

#include "module.hpp"
#include "runnel/host.hpp"

namespace runnel::python {

Array lent_array(const nb::ndarray<nb::ro>& array, const Place& place) {
  using enum nb::dlpack::dtype_code;
  const auto code = static_cast<nb::dlpack::dtype_code>(array.dtype().code);
  const int bytes = array.dtype().bits / 8;
  if (code != Int && code != UInt && code != Bool && (code != Float || bytes < 4 || bytes > 8)) {
    throw InputError("an array must hold real numbers");
  }
  const auto whole = static_cast<ElementType>(2 * (bytes / 2 - bytes / 8) + (code == Int ? 1 : 0));
  return {const_cast<void*>(array.data()),
          code != Float ? whole : (bytes == 4 ? ElementType::f32 : ElementType::f64),
          {array.shape_ptr(), array.shape_ptr() + array.ndim()},
          {array.stride_ptr(), array.stride_ptr() + array.ndim()},
          place,
          std::make_shared<nb::ndarray<nb::ro>>(array)};
}

void bind_arrays(nb::module_& module) {
  nb::class_<Array>(module, "Array")
      .def(
          "__init__",
          [](Array* self, const nb::ndarray<nb::ro>& array, std::optional<int> gpu,
             std::uintptr_t stream) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            const Place on_gpu{Backend::cuda, gpu.value_or(0), reinterpret_cast<void*>(stream)};
            new (self) Array(lent_array(array, gpu ? on_gpu : Place()));
          },
          "array"_a, "gpu"_a = nb::none(), "stream"_a = 0);
  module.def(
      "require_host_memory",
      [](std::string_view what, double bytes) { require_host_memory(what, bytes); }, "what"_a,
      "size"_a);
}

}  // namespace runnel::python
