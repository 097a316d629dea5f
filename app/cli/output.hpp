// Where a command's result goes, and where its summary goes then.
#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "runnel/io.hpp"

namespace runnel::cli {

[[nodiscard]] Parameter output_flag(std::string help, std::string& path);
[[nodiscard]] Parameter output_format_flag(MatrixFormat& format);

/// Whether text on stdout would end up inside this output. A terminal or /dev/null keeps nothing.
[[nodiscard]] bool is_stdout(const std::string& path);

/// Throws InputError if the result and the JSON object would both go to stdout.
void check_stdout_is_free(const std::string& output_path, const CommonOptions& common);

/// Prints on stdout, or on stderr when the result itself has gone to stdout.
void print_summary(std::string_view text, const std::string& output_path, Console& console);

}  // namespace runnel::cli
