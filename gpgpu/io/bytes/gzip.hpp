#pragma once

#include <string>
#include <string_view>

#include "io/bytes/input_file.hpp"

namespace runnel::detail::io {

[[nodiscard]] bool looks_like_gzip(std::string_view bytes);

/// The content of all the file's members. Fails if one is cut short or damaged, and throws
/// MemoryError before the content outgrows the memory that is available.
[[nodiscard]] std::string gunzip(const InputFile& file, const Monitor& monitor);

}  // namespace runnel::detail::io
