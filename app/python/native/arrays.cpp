#include "arrays.hpp"

#include <algorithm>
#include <type_traits>

#include "core/engine.hpp"
#include "core/host_memory.hpp"
#include "core/matrix_source.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"

namespace runnel::python {
namespace {

template <typename T>
class ArraySource final : public detail::MatrixSource {
 public:
  explicit ArraySource(const InputMatrix& array)
      : MatrixSource(array.shape(0), array.shape(1), sizeof(T) > 2 && !std::is_same_v<T, float>),
        data_(static_cast<const T*>(array.data())),
        row_stride_(array.stride(0)),
        column_stride_(array.stride(1)) {}

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    const T* entry = data_ + row * row_stride_ + first_column * column_stride_;
    if (column_stride_ == 1) {
      std::copy_n(entry, values.size(), values.begin());
      return;
    }
    for (std::int64_t i = 0; i < std::ssize(values); ++i) values[i] = entry[i * column_stride_];
  }

 private:
  const T* data_;
  std::int64_t row_stride_;
  std::int64_t column_stride_;
};

template <typename T, typename... Others>
Matrix borrow_as_one_of(const InputMatrix& array) {
  if (array.dtype() == nb::dtype<T>()) return Matrix(std::make_shared<ArraySource<T>>(array));
  if constexpr (sizeof...(Others) > 0) return borrow_as_one_of<Others...>(array);
  throw InputError("a matrix must hold real numbers");
}

}  // namespace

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

Matrix borrow_matrix(const InputMatrix& array) {
  return borrow_as_one_of<double, float, bool, std::int8_t, std::int16_t, std::int32_t,
                          std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(
      array);
}

void write_rows(Context& context, const Matrix& rows, const OutputMatrix& out, std::int64_t first,
                const Monitor& monitor) {
  const std::int64_t columns = rows.columns();
  const bool is_float64 = out.dtype() == nb::dtype<double>();
  if ((!is_float64 && out.dtype() != nb::dtype<float>()) ||
      std::cmp_not_equal(columns, out.shape(1)) ||
      std::cmp_greater(first + rows.rows(), out.shape(0))) {
    throw InputError("the result does not fit its array");
  }
  const auto write = [&](std::int64_t begin, std::int64_t end) {
    detail::throw_if_stopped(monitor);
    std::vector<double> wide(is_float64 ? 0 : columns);
    for (std::int64_t row = begin; row < end; ++row) {
      const std::int64_t offset = (first + row) * columns;
      if (is_float64) {
        rows.read_row(row, std::span(static_cast<double*>(out.data()) + offset, columns));
      } else {
        rows.read_row(row, wide);
        std::ranges::copy(wide, static_cast<float*>(out.data()) + offset);
      }
    }
  };
  detail::parallel_for(context.engine().threads(), rows.rows(), detail::rows_per_task(columns),
                       write);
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
      [](std::string_view what, double bytes) {
        detail::require_memory(what, "on the host", bytes, detail::available_host_bytes());
      },
      "what"_a, "size"_a);
}

}  // namespace runnel::python
