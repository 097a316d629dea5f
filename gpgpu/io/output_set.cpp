#include "io/output_set.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>

#include "runnel/error.hpp"

namespace runnel::detail::io {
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

}  // namespace

OutputFile& OutputSet::open(const std::filesystem::path& path) {
  Destination destination = find_destination(path, inputs_);
  for (const OutputFile& file : files_) {
    if (collide(file.destination(), destination)) {
      throw InputError(destination.name + ": two outputs cannot share a file");
    }
  }
  return files_.emplace_back(std::move(destination));
}

void OutputSet::expect(const OutputFile& file, double bytes) {
  struct stat status{};
  struct statfs system{};
  if (file.destination().is_stream || ::fstat(file.descriptor(), &status) != 0 ||
      ::fstatfs(file.descriptor(), &system) != 0 || system.f_blocks == 0 || system.f_frsize == 0) {
    return;
  }
  const double needed = expected_bytes_[status.st_dev] += bytes;
  const double free = static_cast<double>(system.f_bfree) * static_cast<double>(system.f_frsize);
  if (needed > free) {
    file.destination().fail(
        fmt::format("the output needs at least {:.0f} bytes and {:.0f} are free", needed, free));
  }
}

void OutputSet::retire(const std::filesystem::path& path) {
  retired_.push_back(find_destination(path, inputs_));
}

void OutputSet::commit() {
  // A rename that had to free a large older file would hold up the next, and a kill in between
  // would leave a new matrix beside old labels. While they are open here, none is freed.
  std::vector<Descriptor> older;
  older.reserve(files_.size());
  for (const OutputFile& file : files_) {
    older.emplace_back(::open(file.destination().path.c_str(), O_PATH | O_CLOEXEC));
  }
  for (OutputFile& file : files_) file.finish();
  for (OutputFile& file : files_) file.commit();
  for (const Destination& old : retired_) {
    const auto replaces = [&](const OutputFile& file) { return collide(file.destination(), old); };
    std::error_code ignored;  // The result is written, and an old file is no reason to fail.
    if (!old.is_stream && std::ranges::none_of(files_, replaces)) {
      std::filesystem::remove(old.name, ignored);
    }
  }
}

}  // namespace runnel::detail::io
