#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>

#include "io/bytes/file_descriptor.hpp"
#include "runnel/output.hpp"

namespace runnel::detail::io {

/// The name beside a file that Runnel keeps for one purpose, such as ".lock".
[[nodiscard]] std::filesystem::path hidden_name(const std::filesystem::path& file,
                                                std::string_view ending);

/// Waits until no other thread or process holds this destination, and holds it. It locks a hidden
/// file, since a lock on the folder would not reach other nodes and could be the user's own.
class OutputLock {
 public:
  explicit OutputLock(const Destination& destination);
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;
  ~OutputLock();

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

/// While this is held, discard_unfinished_outputs() waits, so that Ctrl-C cannot part two renames.
[[nodiscard]] std::unique_lock<std::recursive_mutex> put_off_discarding();

/// A new hidden name beside the destination, for OutputFile::share().
[[nodiscard]] std::filesystem::path name_for_sharing(const Destination& destination);

/// Has discard_unfinished_outputs() remove a file that another process shares, which may be killed
/// before it can do so itself.
void adopt_shared_output(const std::filesystem::path& name);

}  // namespace runnel::detail::io

namespace runnel {

/// A file that appears whole, on commit(), or not at all. Until then it has no name where the file
/// system allows that, so that even a killed process leaves nothing, and otherwise a hidden one.
/// A stream is written straight through, to a terminal with its control characters spelled out.
class OutputFile {
 public:
  /// Tests ask for `named`, which only some file systems need.
  enum class Temporary : bool { nameless, named };

  explicit OutputFile(Destination destination, Temporary temporary = Temporary::nameless);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { discard(); }

  [[nodiscard]] const Destination& destination() const { return destination_; }
  [[nodiscard]] int descriptor() const { return file_.get(); }
  [[nodiscard]] std::int64_t size() const { return size_; }

  void append(std::string_view bytes);

  /// Not for streams. Makes the file longer, for any thread to fill with write_at(), and throws
  /// at once if the file system has no room for that.
  void extend(std::int64_t bytes);
  /// Gives it this length already. At least so many bytes must follow in the usual ways.
  void reserve(std::int64_t bytes);
  void write_at(std::int64_t offset, std::string_view bytes) const;

  /// Not for streams. Gives the file a name from name_for_sharing(), by which other processes can
  /// open it, and locks it for as long as it is open here. Files that were shared on the way to the
  /// same destination, and whose locks have died with their owners, are removed first.
  void share(const std::filesystem::path& name);

  /// Replaces whatever had the name, and removes that file's labels.
  void commit();

  // The steps of commit_together().

  [[nodiscard]] bool replaces_a_file() const;
  /// Waits until the content is on the disk.
  void sync();
  /// Does all that can fail short of taking the name. The caller holds the destination's lock.
  void finish();
  void take_name();
  /// Removes the file, unless it has taken its name.
  void discard() noexcept;

 private:
  void open_temporary(Temporary temporary);
  void create_with_hidden_name();
  /// Gives a nameless file its first name, or a named one another.
  void move_to(const std::filesystem::path& name);
  /// Going past the process's limit on file size would raise a signal that ends it.
  void check_size_limit(std::int64_t added_bytes) const;

  Destination destination_;
  detail::io::Descriptor file_;
  std::filesystem::path temporary_path_;
  std::int64_t size_ = 0;
  std::int64_t reserved_ = 0;
  bool writes_back_early_ = false;  ///< It will be synced, so the disk need not wait until then.
  bool is_synced_ = false;
  bool is_terminal_ = false;
};

}  // namespace runnel
