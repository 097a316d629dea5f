// Descriptors as text: Lowe's keys, COLMAP's features, and tables.
#pragma once

#include "io/bytes/input_file.hpp"
#include "runnel/match_io.hpp"

namespace runnel::detail::io {

[[nodiscard]] DescriptorFile read_descriptor_text(const InputFile& file, const Monitor& monitor);

}  // namespace runnel::detail::io
