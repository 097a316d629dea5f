// NumPy's .npy: a magic string, a Python dictionary that gives type and shape, and the raw array.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/binary.hpp"
#include "io/input_file.hpp"
#include "runnel/matrix.hpp"

namespace runnel::detail::io {

[[nodiscard]] bool looks_like_npy(const InputFile& file);

/// What a header says of its array.
struct NpyArray {
  std::vector<std::int64_t> shape;
  bool fortran_order = false;  ///< The first axis varies fastest.
  ArrayLayout entries;         ///< All of them as one row, in the file's order.
};

/// Throws InputError unless the file holds exactly the entries that its header promises.
[[nodiscard]] NpyArray find_npy_array(const InputFile& file);

/// The two-dimensional array in the file, left where it is.
[[nodiscard]] Matrix read_npy(const InputFile& file);

/// All that comes before a row-major array of a NumPy type such as "<f4".
[[nodiscard]] std::string npy_header(std::string_view type, const std::vector<std::int64_t>& shape);

}  // namespace runnel::detail::io
