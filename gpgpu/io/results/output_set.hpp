#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/results/label_files.hpp"
#include "io/results/output_file.hpp"

namespace runnel::detail::io {

/// A file that the user named, and the files of labels that go beside it.
struct NamedOutput {
  OutputFile* file = nullptr;
  BySide<OutputFile*> labels{};
  BySide<std::string> fingerprints;
};

/// Gives complete files their names, while any other run with one of those names waits.
///
/// No file system renames two files at once. So old labels that do not fit the new matrix are moved
/// aside before it takes its name, and the new ones follow it. A kill in between leaves a whole
/// matrix, old or new, with its labels under hidden names, and never beside the other's.
void commit_together(std::span<const NamedOutput> outputs);

/// The files of one run. None takes its name until commit(), when all are complete.
class OutputSet {
 public:
  /// No output may replace one of `inputs`.
  explicit OutputSet(std::vector<std::filesystem::path> inputs) : inputs_(std::move(inputs)) {}

  /// The file lives as long as the set. Throws as locate_destination does, and InputError if the
  /// path leads to another output.
  [[nodiscard]] OutputFile& open(const std::filesystem::path& path);

  /// Notes that a file is going to take this many more bytes, and throws OutputError if its file
  /// system has no room for those together with the others'.
  void expect(const OutputFile& file, double bytes);

  /// Adds the texts that are not empty as the labels of an opened file. Throws as plan_labels does.
  void add_labels(const OutputFile& matrix, const BySide<std::string>& texts);

  void commit() { commit_together(named_); }

 private:
  OutputFile& add_file(const std::filesystem::path& path);

  std::vector<std::filesystem::path> inputs_;
  std::list<OutputFile> files_;
  std::vector<NamedOutput> named_;
  std::map<std::uint64_t, double> expected_bytes_;  ///< By device.
};

}  // namespace runnel::detail::io
