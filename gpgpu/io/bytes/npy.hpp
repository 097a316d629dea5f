// NumPy's .npy: a magic string, a Python dictionary that gives type and shape, and the raw array.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/binary.hpp"
#include "io/bytes/input_file.hpp"
#include "runnel/matrix.hpp"

namespace runnel::detail::io {

[[nodiscard]] bool looks_like_npy(const InputFile& file);

/// What a header says of its array.
struct NpyArray {
  std::vector<std::int64_t> shape;
  bool fortran_order = false;  ///< The first axis varies fastest.
  ArrayLayout entries;         ///< All of them as one row, in the file's order.

  /// Of an array of two dimensions.
  [[nodiscard]] ArrayLayout matrix() const {
    return {entries.offset,        shape[0],           shape[1],     entries.kind,
            entries.element_bytes, entries.big_endian, fortran_order};
  }

  [[nodiscard]] std::int64_t row_major_place(std::int64_t place_in_file) const {
    if (!fortran_order) return place_in_file;
    std::int64_t place = 0;
    for (const std::int64_t side : shape) {
      place = place * side + place_in_file % side;
      place_in_file /= side;
    }
    return place;
  }
};

/// Throws InputError unless the file holds exactly the entries that its header promises.
[[nodiscard]] NpyArray find_npy_array(const InputFile& file);
/// The same for an array of `size` bytes within an archive, which starts with `head`.
[[nodiscard]] NpyArray find_npy_array(const InputFile& file, std::string_view head,
                                      std::int64_t size);

/// The two-dimensional array in the file, left where it is.
[[nodiscard]] Matrix read_npy(const InputFile& file);

/// All that comes before a row-major array of a NumPy type such as "<f4".
[[nodiscard]] std::string npy_header(std::string_view type, const std::vector<std::int64_t>& shape);

}  // namespace runnel::detail::io
