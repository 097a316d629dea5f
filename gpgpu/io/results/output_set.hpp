#pragma once

#include <span>
#include <string>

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

}  // namespace runnel::detail::io
