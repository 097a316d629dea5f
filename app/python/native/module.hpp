// What the sources of runnel._native share. The Python half has checked every option by the time
// that it calls this one.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "runnel/array.hpp"
#include "runnel/context.hpp"
#include "runnel/error.hpp"
#include "runnel/job.hpp"

namespace runnel::python {

namespace nb = nanobind;
using namespace nb::literals;

void bind_arrays(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_shortest_paths(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_mat4(nb::module_& module);
void bind_match(nb::module_& module);
void bind_user_kernel(nb::module_& module);

/// From now on, Runnel's exceptions reach Python as those of runnel/_errors.py.
void translate_errors();

/// The fields of runnel.Device and runnel.Run.
[[nodiscard]] nb::dict fields_of(const DeviceInfo& device);
[[nodiscard]] nb::dict fields_of(const RunRecord& run);

/// Text that may have come from a file. Bytes that are not UTF-8 survive as they do in file names.
[[nodiscard]] nb::str decoded(std::string_view text);

/// The value, from the first of its enumeration to `last`, that to_string() calls `name`.
template <typename Enum>
[[nodiscard]] Enum named(std::string_view name, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (to_string(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  throw InputError("no option is called " + std::string(name));
}

// Python's arrays as the library's.

/// An array of real numbers or bool that the caller lends, and that the result keeps alive. Python
/// makes one as `_native.Array(array)`, or on a GPU by `Gpu.lend`.
[[nodiscard]] Array lent_array(const nb::ndarray<nb::ro>& array, const Place& place = {});

template <typename T>
using InputVector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

}  // namespace runnel::python
