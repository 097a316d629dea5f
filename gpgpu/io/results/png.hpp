#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "runnel/monitor.hpp"

namespace runnel::detail {

namespace io {
class OutputFile;
}

struct Image {
  std::int64_t width = 0;
  std::int64_t height = 0;
  int channels = 3;                  ///< 3 for RGB, 4 for RGBA.
  std::vector<std::uint8_t> pixels;  ///< Rows from the top down, with nothing between them.
};

/// Writes the file whole or not at all. Throws InputError for an image that is empty or whose
/// pixels do not fit its size, and OutputError.
void write_png(const std::filesystem::path& path, const Image& image, const Monitor& monitor = {});
/// Leaves the file for the caller to commit, so that several can appear together.
void write_png(io::OutputFile& file, const Image& image, const Monitor& monitor = {});

}  // namespace runnel::detail
