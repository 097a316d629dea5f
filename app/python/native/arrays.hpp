// NumPy's two-dimensional arrays as the library's matrices, and back.
#pragma once

#include <nanobind/ndarray.h>

#include <cstdint>

#include "module.hpp"
#include "runnel/array.hpp"
#include "runnel/matrix.hpp"
#include "runnel/monitor.hpp"

namespace runnel::python {

/// An array of real numbers or bool that the caller lends, and that the result keeps alive. Python
/// makes one as `_native.Array(array)`, or on a GPU by `Gpu.lend`.
[[nodiscard]] Array lent_array(const nb::ndarray<nb::ro>& array, const Place& place = {});

/// From `readable` in runnel/_arrays.py: any strides, and bool, integer, float32 or float64.
using InputMatrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
/// From `empty` in runnel/_arrays.py: float32 or float64.
using OutputMatrix = nb::ndarray<nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// Reads the array where it lies, so it must not outlive `array`. Needs no GIL.
[[nodiscard]] Matrix borrow_matrix(const InputMatrix& array);

/// Writes `rows` to `out` from row `first` on, with the context's threads. Needs no GIL.
void write_rows(Context& context, const Matrix& rows, const OutputMatrix& out, std::int64_t first,
                const Monitor& monitor);

}  // namespace runnel::python
