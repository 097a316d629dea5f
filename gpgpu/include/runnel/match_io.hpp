// Descriptors in files. docs/formats.md gives the rules of each format.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runnel/match.hpp"
#include "runnel/monitor.hpp"

namespace runnel {

/// Where a feature lies, in pixels from the top left of its image.
struct Keypoint {
  float x = 0;
  float y = 0;
};

struct DescriptorFile {
  Descriptors descriptors;
  std::vector<Keypoint> keypoints;  ///< One for each descriptor, or none if the file has none.
  /// "npy", "fvecs", "bvecs", "fbin", "u8bin", "lowe", "colmap" or "csv".
  std::string format;
};

/// Reads a file or a pipe; "-" is standard input. Throws InputError, naming the file and the line
/// or row, for whatever is wrong or ambiguous, and UnsupportedError for a format that it knows but
/// cannot read. A binary file may stay mapped while the descriptors live; if it is cut short or
/// written to, matching them throws InputError.
[[nodiscard]] DescriptorFile read_descriptors(const std::filesystem::path& path,
                                              const Monitor& monitor = {});

}  // namespace runnel
