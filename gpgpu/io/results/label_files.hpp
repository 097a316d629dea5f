// The files of labels beside a .npy, and which of those on the disk are Runnel's to replace.
//
// The user names only the matrix, so a file with a label file's name may be anything. A matrix
// therefore carries a stamp, in an extended attribute, with the fingerprints of the files that were
// written with it. One with no stamp, as from release 0.1 or a copy, is judged by how it looks.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/results/output_file.hpp"

namespace runnel::detail::io {

inline constexpr std::array<std::string_view, 3> label_sides{"labels", "rows", "columns"};

template <typename T>
using BySide = std::array<T, label_sides.size()>;

/// OUT.npy has its labels in OUT.labels.txt, or in OUT.rows.txt and OUT.columns.txt.
[[nodiscard]] std::filesystem::path label_path(std::filesystem::path matrix, std::string_view side);

/// What each file is to hold. Throws UnsupportedError for a label with a line's end in it.
[[nodiscard]] BySide<std::string> label_texts(const MatrixLabels& labels, bool is_subset);

/// The length and checksum of a file's text. Empty for no text, which stands for no file.
[[nodiscard]] std::string fingerprint_of(std::string_view text);

/// What must happen to the files that are there now, for a new output to have just its own labels.
struct LabelPlan {
  std::vector<std::filesystem::path> outdated;  ///< The old result's, and wrong for the new one.
  BySide<bool> borrowed{};  ///< The user's file holds the right labels, and stays theirs.
};

/// Throws InputError, naming the file, if that would take replacing or removing an input or a file
/// that was not evidently written with the old result. The caller holds the output's lock.
[[nodiscard]] LabelPlan plan_labels(const Destination& output,
                                    const BySide<std::string>& fingerprints);

/// Throws as plan_labels would, before the work and without the lock.
void check_label_files(const Destination& output, const BySide<std::string>& fingerprints = {});

/// Records in a complete output which files of labels are written with it.
void stamp_labels(const OutputFile& output, const BySide<std::string>& fingerprints,
                  const LabelPlan& plan);

}  // namespace runnel::detail::io
