// Groups of flags that set the library's options, for the commands that read graphs or compute.
#pragma once

#include <vector>

#include "cli/parameter.hpp"
#include "runnel/io.hpp"
#include "runnel/job.hpp"

namespace runnel::cli {

[[nodiscard]] Parameter output_flag(std::string help, std::string& path);
[[nodiscard]] Parameter output_format_flag(MatrixFormat& format);

[[nodiscard]] Parameter precision_flag(Precision& precision);

[[nodiscard]] Parameter memory_flag(std::int64_t& bytes);
[[nodiscard]] ContextOptions with_memory(ContextOptions options, std::int64_t bytes);

/// How to read a table of text: its encoding, its separator, its decimal mark and where it starts.
[[nodiscard]] std::vector<Parameter> table_flags(ReadOptions& options);
/// How to read a graph file: those, its format, its columns and its direction.
[[nodiscard]] std::vector<Parameter> reading_flags(ReadOptions& options);

}  // namespace runnel::cli
