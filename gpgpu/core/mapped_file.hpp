// Input files that are read where they lie, and that another program may cut short meanwhile.
//
// Reading a mapped page past the end of its file raises SIGBUS. While any file is mapped here, a
// handler puts zeros in place of such pages, and passes every other SIGBUS on to the handler that
// it found. Whoever reads mapped bytes must therefore check the file before using what was read.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <memory>

namespace runnel::detail {

/// The bytes of an open regular file, or null if it cannot be mapped. The descriptor may be closed.
[[nodiscard]] std::shared_ptr<const void> map_file(const std::filesystem::path& path,
                                                   int descriptor, const struct stat& status);

// These take whatever keeps some bytes alive, and do nothing unless it came from map_file().

/// Throws InputError if the file has lost its end. It makes no system call, so it suits every row.
void check_not_cut_short(const std::shared_ptr<const void>& owner);
/// Also throws if the file has been written to.
void check_unchanged(const std::shared_ptr<const void>& owner);

}  // namespace runnel::detail
