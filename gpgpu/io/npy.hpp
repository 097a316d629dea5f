// NumPy's .npy: a magic string, a Python dictionary that gives type and shape, and the raw array.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "io/input_file.hpp"
#include "runnel/matrix.hpp"

namespace runnel::detail::io {

[[nodiscard]] bool looks_like_npy(const InputFile& file);

/// The two-dimensional array in the file, left where it is.
[[nodiscard]] Matrix read_npy(const InputFile& file);

/// All that comes before a row-major array of a NumPy type such as "<f4".
[[nodiscard]] std::string npy_header(std::string_view type,
                                     std::initializer_list<std::int64_t> shape);

}  // namespace runnel::detail::io
