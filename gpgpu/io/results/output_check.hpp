// What a front end asks about an output before it starts the work, and when it is interrupted.
#pragma once

#include <filesystem>

#include "runnel/io.hpp"

namespace runnel::detail {

/// The format that the extension names, in any letter case, or else `automatic`.
[[nodiscard]] MatrixFormat matrix_format_of(const std::filesystem::path& path);

/// Throws what write_matrix would throw about this path, format and labels, and writes nothing.
void check_matrix_output(const std::filesystem::path& path, const WriteOptions& options);

/// Removes the temporary files of all unfinished outputs, which can then no longer be finished.
/// For a thread that is about to end the process; it takes a lock, so not for a signal handler.
void discard_unfinished_outputs() noexcept;

}  // namespace runnel::detail
