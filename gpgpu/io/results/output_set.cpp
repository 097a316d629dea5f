#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>

#include "io/results/label_files.hpp"
#include "io/results/output_file.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::io {

/// A file that the user named, and the files of labels that go beside it.
struct NamedOutput {
  OutputFile* file = nullptr;
  BySide<OutputFile*> labels{};
  BySide<std::string> fingerprints;
};

namespace {

bool status_of(const Destination& destination, struct stat& status) {
  return (destination.path == "-" ? ::fstat(STDOUT_FILENO, &status)
                                  : ::stat(destination.path.c_str(), &status)) == 0;
}

/// Whether one would replace the other, or their bytes would mingle. /dev/null keeps nothing.
bool collide(const Destination& a, const Destination& b) {
  if (!a.is_stream && !b.is_stream) {
    return weakly_canonical(absolute(a.path)) == weakly_canonical(absolute(b.path));
  }
  if (a.path == "-" && b.path == "-") return true;
  struct stat first{};
  struct stat second{};
  return status_of(a, first) && status_of(b, second) && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino && !S_ISCHR(first.st_mode);
}

/// Every file of the outputs, in one order in all runs, so that no two wait for each other's locks.
std::vector<OutputFile*> files_in_order(std::span<const NamedOutput> outputs) {
  std::vector<OutputFile*> files;
  for (const NamedOutput& output : outputs) {
    files.push_back(output.file);
    files.insert(files.end(), output.labels.begin(), output.labels.end());
  }
  std::erase(files, nullptr);
  std::ranges::sort(files, {}, [](const OutputFile* file) {
    const Destination& destination = file->destination();
    return destination.is_stream ? destination.path : weakly_canonical(absolute(destination.path));
  });
  return files;
}

/// After a power cut, a name must not have traded a whole file for one that never reached the disk.
void sync_if_any_replaces(std::span<OutputFile* const> files) {
  if (std::ranges::none_of(files, &OutputFile::replaces_a_file)) return;
  for (OutputFile* const file : files) file->sync();
}

/// Keeps the renames so far from reaching the disk after the next.
void sync_folder_of(const std::filesystem::path& file) {
  const Descriptor folder(::open(absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.is_open()) ::fsync(folder.get());
}

void replace_with_labels(const NamedOutput& output, const LabelPlan& plan) {
  const Destination& destination = output.file->destination();
  const auto aside = [](const std::filesystem::path& file) { return hidden_name(file, ".old"); };
  std::size_t moved = 0;
  try {
    for (const std::filesystem::path& old : plan.outdated) {
      if (std::rename(old.c_str(), aside(old).c_str()) != 0) {
        destination.fail(old.filename().string() + " cannot be moved: " + system_reason());
      }
      ++moved;
      sync_folder_of(old);
    }
    output.file->take_name();
  } catch (...) {
    for (const std::filesystem::path& old : std::span(plan.outdated).first(moved)) {
      std::rename(aside(old).c_str(), old.c_str());
    }
    throw;
  }
  if (destination.is_stream) return;

  if (moved > 0) sync_folder_of(destination.path);
  for (std::size_t side = 0; side < label_sides.size(); ++side) {
    if (output.labels[side] != nullptr && !plan.borrowed[side]) output.labels[side]->take_name();
  }
  for (const std::filesystem::path& old : plan.outdated) ::unlink(aside(old).c_str());
  for (const std::string_view side : label_sides) {  // What a killed run may have left.
    for (const char* const ending : {".old", ".new"}) {
      ::unlink(hidden_name(label_path(destination.name, side), ending).c_str());
    }
  }
}

/// Gives complete files their names, while any other run with one of those names waits.
///
/// No file system renames two files at once. So old labels that do not fit the new matrix are moved
/// aside before it takes its name, and the new ones follow it. A kill in between leaves a whole
/// matrix, old or new, with its labels under hidden names, and never beside the other's.
void commit_together(std::span<const NamedOutput> outputs) {
  const std::vector<OutputFile*> files = files_in_order(outputs);
  sync_if_any_replaces(files);  // The long wait comes before the locks.

  // A rename that had to free a large older file would hold up the next. While they are open here,
  // none is freed.
  std::vector<Descriptor> older;
  std::list<OutputLock> locks;
  for (const OutputFile* const file : files) {
    if (file->destination().is_stream) continue;
    locks.emplace_back(file->destination());
    older.emplace_back(::open(file->destination().path.c_str(), O_PATH | O_CLOEXEC));
  }
  try {
    // Another run may have finished since the work began, or the user may have saved a file.
    sync_if_any_replaces(files);
    std::vector<LabelPlan> plans;
    for (const NamedOutput& output : outputs) {
      plans.push_back(plan_labels(output.file->destination(), output.fingerprints));
      stamp_labels(*output.file, output.fingerprints, plans.back());
    }
    const auto uninterrupted = put_off_discarding();
    for (OutputFile* const file : files) file->finish();
    for (std::size_t i = 0; i < outputs.size(); ++i) replace_with_labels(outputs[i], plans[i]);
    for (OutputFile* const file : files) file->discard();
  } catch (...) {
    for (OutputFile* const file : files) file->discard();  // While their hidden names are locked.
    throw;
  }
}

}  // namespace
}  // namespace runnel::detail::io

namespace runnel {

namespace io = detail::io;

void OutputFile::commit() {
  io::commit_together(std::array{io::NamedOutput{.file = this}});
}

OutputSet::OutputSet(std::vector<std::filesystem::path> inputs) : inputs_(std::move(inputs)) {}

OutputSet::~OutputSet() = default;

OutputFile& OutputSet::add_file(const std::filesystem::path& path) {
  Destination destination = locate_destination(path, inputs_);
  for (const OutputFile& file : files_) {
    if (io::collide(file.destination(), destination)) {
      throw InputError(destination.name + ": two outputs cannot share a file");
    }
  }
  return files_.emplace_back(std::move(destination));
}

OutputFile& OutputSet::open(const std::filesystem::path& path) {
  return *named_.emplace_back(io::NamedOutput{.file = &add_file(path)}).file;
}

void OutputSet::expect(const OutputFile& file, double bytes) {
  struct stat status{};
  if (file.destination().is_stream || ::fstat(file.descriptor(), &status) != 0) return;
  double& expected = expected_bytes_[status.st_dev];
  file.destination().check_room(bytes, expected);
  expected += bytes;
}

void OutputSet::add_labels(const OutputFile& npy, const MatrixLabels& labels, bool is_subset) {
  if (npy.destination().is_stream) return;
  const io::BySide<std::string> texts = io::label_texts(labels, is_subset);
  io::NamedOutput& output = *std::ranges::find(named_, &npy, &io::NamedOutput::file);
  std::ranges::transform(texts, output.fingerprints.begin(), io::fingerprint_of);
  io::check_label_files(npy.destination(), output.fingerprints);
  for (std::size_t side = 0; side < texts.size(); ++side) {
    if (texts[side].empty()) continue;
    output.labels[side] = &add_file(io::label_path(npy.destination().name, io::label_sides[side]));
    output.labels[side]->append(texts[side]);
  }
}

void OutputSet::commit() {
  io::commit_together(named_);
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  OutputFile file(find_destination(path));
  file.append(text);
  file.commit();
}

}  // namespace runnel
