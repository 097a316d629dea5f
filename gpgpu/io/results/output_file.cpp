#include "io/results/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <set>
#include <utility>

#include "core/host_memory.hpp"
#include "io/bytes/text.hpp"
#include "io/results/label_files.hpp"
#include "runnel/error.hpp"
#include "runnel/output.hpp"

namespace runnel::detail::io {
namespace {

using std::filesystem::path;

constexpr mode_t everyone_reads_and_writes = 0666;  // Less the umask.

/// The temporary names that this process has on disk.
struct TemporaryNames {
  std::recursive_mutex mutex;
  std::set<path> paths;
  std::int64_t made = 0;
};

TemporaryNames& temporary_names() {
  static TemporaryNames names;
  return names;
}

path folder_of(const path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

std::string proc_path_of(const Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.get());
}

/// Follows links even to a file that is yet to be made. A link under /proc, where /dev/stdout
/// leads, stands for an open descriptor rather than for the name that it shows.
void follow_links(Destination& destination) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links; ++links) {
    std::error_code not_a_link;
    const path target = std::filesystem::read_symlink(destination.path, not_a_link);
    if (not_a_link) return;
    const path folder = folder_of(destination.path);
    struct statfs system{};
    if (::statfs(folder.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC) {
      destination.is_stream = true;
      return;
    }
    destination.path = folder / target;
  }
  destination.fail(system_reason(ELOOP));
}

/// As stat(), with "-" standing for a standard descriptor.
bool get_status(const path& file, int standard, struct stat& status) {
  return (file == "-" ? ::fstat(standard, &status) : ::stat(file.c_str(), &status)) == 0;
}

void protect_inputs(const path& output, const struct stat& status, std::span<const path> inputs) {
  for (const path& input : inputs) {
    struct stat other{};
    if (get_status(input, STDIN_FILENO, other) && other.st_dev == status.st_dev &&
        other.st_ino == status.st_ino) {
      throw InputError(fmt::format("{}: the output would replace the input {}", output.string(),
                                   input.string()));
    }
  }
}

/// How the names of the files that are shared on the way to a destination begin. They differ by
/// destination since some file systems keep locks within a node, where a run on another looks dead.
std::string shared_prefix(const path& destination) {
  return hidden_name(destination, "-").filename().string();
}

bool exceeds_size_limit(double bytes) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
         bytes > static_cast<double>(limit.rlim_cur);
}

/// Locks one byte far past any data. On NFS a lock on the whole file would hold up the writers,
/// who there lock what they write.
bool claim_share(const Descriptor& file) {
  struct flock beyond{
      .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = off_t{1} << 62, .l_len = 1};
  return ::fcntl(file.get(), F_OFD_SETLK, &beyond) == 0;
}

void remove_abandoned_shares(const path& destination) {
  const std::string prefix = shared_prefix(destination);
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder_of(destination), unreadable)) {
    if (!entry.path().filename().string().starts_with(prefix)) continue;
    const Descriptor file(
        ::open(entry.path().c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (file.is_open() && claim_share(file)) ::unlink(entry.path().c_str());
  }
}

}  // namespace

std::filesystem::path hidden_name(const std::filesystem::path& file, std::string_view ending) {
  return folder_of(file) / fmt::format(".runnel-{:016x}{}",
                                       std::hash<std::string>()(file.filename().string()), ending);
}

OutputLock::OutputLock(const Destination& destination)
    : path_(hidden_name(destination.path, ".lock")) {
  for (;;) {
    file_ = Descriptor(::open(path_.c_str(), O_CREAT | O_RDWR | O_NOFOLLOW | O_CLOEXEC,
                              everyone_reads_and_writes));
    if (!file_.is_open()) destination.fail(system_reason());
    ::fchmod(file_.get(), everyone_reads_and_writes);  // Another user's run may be next.
    struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (::fcntl(file_.get(), F_OFD_SETLKW, &whole) != 0) {
      if (errno == EINTR) continue;
      return;  // The file system has no locks.
    }
    // The last holder removed the file that it had locked, and that may be this one.
    struct stat locked{};
    struct stat named{};
    if (::fstat(file_.get(), &locked) == 0 && ::stat(path_.c_str(), &named) == 0 &&
        locked.st_ino == named.st_ino) {
      return;
    }
  }
}

OutputLock::~OutputLock() {
  ::unlink(path_.c_str());
  // Closing would not be enough if the process had forked meanwhile.
  struct flock whole{.l_type = F_UNLCK, .l_whence = SEEK_SET};
  ::fcntl(file_.get(), F_OFD_SETLK, &whole);
}

std::filesystem::path name_for_sharing(const Destination& destination) {
  std::uint64_t unique = 0;
  if (::getrandom(&unique, sizeof unique, 0) < 0) destination.fail(system_reason());
  return absolute(folder_of(destination.path)) /
         fmt::format("{}{:016x}.part", shared_prefix(destination.path), unique);
}

std::unique_lock<std::recursive_mutex> put_off_discarding() {
  return std::unique_lock(temporary_names().mutex);
}

void adopt_shared_output(const std::filesystem::path& name) {
  TemporaryNames& names = temporary_names();
  const std::scoped_lock lock(names.mutex);
  names.paths.insert(name);
}

}  // namespace runnel::detail::io

namespace runnel {

namespace io = detail::io;

void Destination::fail(std::string_view cause) const {
  throw OutputError(fmt::format("cannot write {}: {}", name, cause));
}

void Destination::check_room(double bytes, double other_bytes) const {
  if (is_stream) return;
  struct statfs system{};
  if (::statfs(io::folder_of(path).c_str(), &system) == 0 && system.f_blocks > 0 &&
      system.f_frsize > 0) {
    const double needed = bytes + other_bytes;
    double free = static_cast<double>(system.f_bavail) * static_cast<double>(system.f_frsize);
    constexpr double memory_check_from = 1 << 24;
    if (system.f_type == TMPFS_MAGIC && needed > memory_check_from) {
      free = std::min(free, static_cast<double>(available_host_bytes()));
    }
    if (needed > free) {
      fail(fmt::format("the output needs at least {:.0f} bytes and {:.0f} are free", needed, free));
    }
  }
  if (io::exceeds_size_limit(bytes)) fail(io::system_reason(EFBIG));
}

Destination locate_destination(const std::filesystem::path& output,
                               std::span<const std::filesystem::path> inputs) {
  Destination destination{.name = output == "-" ? "standard output" : output.string(),
                          .path = output,
                          .is_stream = output == "-",
                          .inputs = {inputs.begin(), inputs.end()}};
  struct stat status{};
  const bool exists = io::get_status(output, STDOUT_FILENO, status);
  if (!exists && (errno != ENOENT || output.empty())) destination.fail(io::system_reason());
  if (exists && S_ISDIR(status.st_mode)) destination.fail(io::system_reason(EISDIR));
  if (exists && S_ISREG(status.st_mode)) io::protect_inputs(output, status, inputs);
  if (destination.is_stream) return destination;

  if (exists && ::access(output.c_str(), W_OK) != 0) destination.fail(io::system_reason());
  destination.is_stream = exists && !S_ISREG(status.st_mode);
  if (!destination.is_stream) io::follow_links(destination);
  if (!destination.is_stream &&
      ::access(io::folder_of(destination.path).c_str(), W_OK | X_OK) != 0) {
    destination.fail(io::system_reason());
  }
  return destination;
}

Destination find_destination(const std::filesystem::path& output,
                             std::span<const std::filesystem::path> inputs) {
  Destination destination = locate_destination(output, inputs);
  io::check_label_files(destination);
  return destination;
}

OutputFile::OutputFile(Destination destination, Temporary temporary)
    : destination_(std::move(destination)), writes_back_early_(replaces_a_file()) {
  if (!destination_.is_stream) {
    open_temporary(temporary);
    return;
  }
  const bool standard = destination_.path == "-" || destination_.name == "/dev/stdout";
  file_ = io::Descriptor(standard ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : TEMP_FAILURE_RETRY(::open(destination_.path.c_str(),
                                                              O_WRONLY | O_APPEND | O_CLOEXEC)));
  if (!file_.is_open()) destination_.fail(io::system_reason());
  is_terminal_ = ::isatty(file_.get()) != 0;
}

void OutputFile::discard() noexcept {
  if (temporary_path_.empty()) return;
  io::TemporaryNames& names = io::temporary_names();
  const std::scoped_lock lock(names.mutex);
  if (names.paths.erase(temporary_path_) != 0) ::unlink(temporary_path_.c_str());
  temporary_path_.clear();
}

void OutputFile::open_temporary(Temporary temporary) {
  if (temporary == Temporary::nameless) {
    file_ = io::Descriptor(::open(io::folder_of(destination_.path).c_str(),
                                  O_TMPFILE | O_RDWR | O_CLOEXEC, io::everyone_reads_and_writes));
    // It can be given a name only through /proc.
    if (file_.is_open() && ::access(io::proc_path_of(file_).c_str(), F_OK) != 0) file_.close();
  }
  if (!file_.is_open()) create_with_hidden_name();

  // A file system with no permissions refuses this, and loses nothing by it.
  struct stat older{};
  if (::stat(destination_.path.c_str(), &older) == 0)
    ::fchmod(file_.get(), older.st_mode & ACCESSPERMS);
}

void OutputFile::create_with_hidden_name() {
  io::TemporaryNames& names = io::temporary_names();
  const std::scoped_lock lock(names.mutex);
  for (;;) {
    const std::filesystem::path name = io::folder_of(destination_.path) /
                                       fmt::format(".runnel-{}-{}.tmp", ::getpid(), names.made++);
    const int result =
        ::open(name.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, io::everyone_reads_and_writes);
    if (result < 0 && errno == EEXIST) continue;
    if (result < 0) destination_.fail(io::system_reason());
    file_ = io::Descriptor(result);
    temporary_path_ = name;
    names.paths.insert(name);
    return;
  }
}

void OutputFile::check_size_limit(std::int64_t added_bytes) const {
  if (!destination_.is_stream && io::exceeds_size_limit(static_cast<double>(size_ + added_bytes))) {
    destination_.fail(io::system_reason(EFBIG));
  }
}

void OutputFile::append(std::string_view bytes) {
  check_size_limit(std::ssize(bytes));
  if (is_terminal_) {
    write_at(size_, io::escape_controls(bytes, "\t\n"));
  } else {
    write_at(size_, bytes);
  }
  size_ += std::ssize(bytes);
}

void OutputFile::extend(std::int64_t bytes) {
  destination_.check_room(static_cast<double>(bytes));
  reserve(size_ + bytes);
  size_ += bytes;
}

void OutputFile::reserve(std::int64_t bytes) {
  if (bytes <= reserved_) return;
  check_size_limit(bytes - size_);
  if (::ftruncate(file_.get(), bytes) != 0) destination_.fail(io::system_reason());
  reserved_ = bytes;
}

void OutputFile::write_at(std::int64_t offset, std::string_view bytes) const {
  const std::int64_t start = offset;
  while (!bytes.empty()) {
    const ssize_t count = destination_.is_stream
                              ? ::write(file_.get(), bytes.data(), bytes.size())
                              : ::pwrite(file_.get(), bytes.data(), bytes.size(), offset);
    if (count >= 0) {
      bytes.remove_prefix(count);
      offset += count;
    } else if (errno == EAGAIN) {
      pollfd request{.fd = file_.get(), .events = POLLOUT};
      ::poll(&request, 1, -1);
    } else if (errno != EINTR) {
      destination_.fail(io::system_reason());
    }
  }
  constexpr std::int64_t least_write_back = 1 << 16;
  if (writes_back_early_ && offset - start >= least_write_back) {
    // Only pages that are full, since a write to one on its way to the disk may have to wait.
    // Whatever fails here, sync() reports.
    const std::int64_t page = ::sysconf(_SC_PAGESIZE);
    const std::int64_t first = (start + page - 1) / page * page;
    ::sync_file_range(file_.get(), first, offset / page * page - first, SYNC_FILE_RANGE_WRITE);
  }
}

void OutputFile::share(const std::filesystem::path& name) {
  io::remove_abandoned_shares(destination_.path);
  // Where there are no locks, no later run can take one either, and so none removes the file.
  io::claim_share(file_);
  move_to(name);
}

void OutputFile::move_to(const std::filesystem::path& name) {
  io::TemporaryNames& names = io::temporary_names();
  const std::scoped_lock lock(names.mutex);
  const int result = temporary_path_.empty() ? ::linkat(AT_FDCWD, io::proc_path_of(file_).c_str(),
                                                        AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW)
                                             : std::rename(temporary_path_.c_str(), name.c_str());
  if (result != 0) destination_.fail(io::system_reason());
  names.paths.erase(std::exchange(temporary_path_, name));
  names.paths.insert(name);
}

bool OutputFile::replaces_a_file() const {
  return !destination_.is_stream && ::access(destination_.path.c_str(), F_OK) == 0;
}

void OutputFile::sync() {
  if (destination_.is_stream || std::exchange(is_synced_, true)) return;
  if (::fsync(file_.get()) != 0 && errno != EINVAL) destination_.fail(io::system_reason());
}

void OutputFile::finish() {
  if (!destination_.is_stream) {
    // One name for each destination, so that the next run removes what a killed one left.
    const std::filesystem::path name = io::hidden_name(destination_.path, ".new");
    ::unlink(name.c_str());
    move_to(name);
  }
  if (!file_.close()) destination_.fail(io::system_reason());
}

void OutputFile::take_name() {
  if (destination_.is_stream) return;
  io::TemporaryNames& names = io::temporary_names();
  const std::scoped_lock lock(names.mutex);
  if (std::rename(temporary_path_.c_str(), destination_.path.c_str()) != 0) {
    destination_.fail(io::system_reason());
  }
  names.paths.erase(std::exchange(temporary_path_, {}));
}

void discard_unfinished_outputs() noexcept {
  io::TemporaryNames& names = io::temporary_names();
  const std::scoped_lock lock(names.mutex);
  for (const std::filesystem::path& name : names.paths) ::unlink(name.c_str());
  names.paths.clear();
}

}  // namespace runnel
