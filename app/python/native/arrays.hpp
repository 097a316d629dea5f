// Python's arrays as the library's.
#pragma once

#include <nanobind/ndarray.h>

#include <cstdint>

#include "module.hpp"
#include "runnel/array.hpp"

namespace runnel::python {

/// An array of real numbers or bool that the caller lends, and that the result keeps alive. Python
/// makes one as `_native.Array(array)`, or on a GPU by `Gpu.lend`.
[[nodiscard]] Array lent_array(const nb::ndarray<nb::ro>& array, const Place& place = {});

template <typename T>
using InputVector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

}  // namespace runnel::python
