// Matches in files. Each writer appends to a file that the caller commits, so that several files
// can appear together and the pairs of a folder can follow one another.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "io/results/output_file.hpp"
#include "runnel/match.hpp"

namespace runnel::detail::io {

enum class MatchFormat { csv, npy, ivecs, colmap };

/// By extension, in any letter case; COLMAP's list is .txt.
[[nodiscard]] std::optional<MatchFormat> match_format_of(const std::filesystem::path& path);

/// The name of a file of features without its last extension: "box.png" for "sift/box.png.txt".
[[nodiscard]] std::string image_name_of(const std::filesystem::path& path);

/// Throws UnsupportedError if COLMAP's list cannot hold the name.
void check_colmap_name(std::string_view image_name);

struct ImagePair {
  std::string query;
  std::string train;
};

inline constexpr std::string_view match_csv_header = "query,train,score";
inline constexpr std::string_view folder_csv_header = "query_image,train_image,query,train,score";

struct MatchWriter {
  OutputFile& file;
  int threads = 0;
  Monitor monitor;

  /// A whole file for one pair. Only COLMAP's list holds the names, and it may be continued.
  void write(MatchFormat format, const Matches& matches, const ImagePair& names) const;
  /// Rows for below folder_csv_header.
  void write_named_rows(const Matches& matches, const ImagePair& names) const;
  /// A float64 .npy of shape (queries, k).
  void write_scores(const Matches& matches) const;
};

}  // namespace runnel::detail::io
