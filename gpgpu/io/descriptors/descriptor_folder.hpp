// A folder with a file of descriptors for each image, and a list of pairs of them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "runnel/monitor.hpp"

namespace runnel::detail::io {

/// Both lists are in the order of their names.
struct DescriptorFolder {
  std::filesystem::path path;
  std::vector<std::filesystem::path> files;  ///< Whatever looks like descriptors, readable or not.
  std::vector<std::string> passed_over;      ///< The names of all the rest.
};

/// Does not enter other folders. `pair_list`, which may be empty, is passed over whatever it holds.
[[nodiscard]] DescriptorFolder list_descriptor_folder(const std::filesystem::path& path,
                                                      const std::filesystem::path& pair_list,
                                                      const Monitor& monitor);

/// Places in DescriptorFolder::files: the queries, and the train set.
using FilePair = std::pair<std::size_t, std::size_t>;

/// Reads two names a line, each that of a file or of its image.
[[nodiscard]] std::vector<FilePair> read_file_pairs(const std::filesystem::path& pair_list,
                                                    const DescriptorFolder& folder,
                                                    const Monitor& monitor);

}  // namespace runnel::detail::io
