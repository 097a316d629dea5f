#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

namespace runnel::detail::io {

/// Where a path leads once its symbolic links are followed.
struct Destination {
  std::string name;  ///< As the user gave it.
  std::filesystem::path path;
  bool is_stream = false;  ///< A pipe, a device or an open descriptor, which cannot be replaced.

  /// Throws OutputError.
  [[noreturn]] void fail(std::string_view cause) const;
};

/// Throws OutputError if the path cannot be written, and InputError if it is one of `inputs`.
[[nodiscard]] Destination find_destination(const std::filesystem::path& output,
                                           std::span<const std::filesystem::path> inputs = {});

/// A file that appears whole, on commit(), or not at all. Until then it has no name where the file
/// system allows that, so that even a killed process leaves nothing, and otherwise a hidden one.
/// A stream is written straight through.
class OutputFile {
 public:
  /// Tests ask for `named`, which only some file systems need.
  enum class Temporary : bool { nameless, named };

  explicit OutputFile(Destination destination, Temporary temporary = Temporary::nameless);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const Destination& destination() const { return destination_; }
  [[nodiscard]] int descriptor() const { return file_.get(); }
  [[nodiscard]] std::int64_t size() const { return size_; }

  void append(std::string_view bytes);

  /// Not for streams. Makes the file longer, for any thread to fill with write_at(), and throws
  /// at once if the file system has no room for that.
  void extend(std::int64_t bytes);
  void write_at(std::int64_t offset, std::string_view bytes) const;

  /// Not for streams. Gives the file a name from name_for_sharing(), by which other processes can
  /// open it, and locks it for as long as it is open here. Files that were shared on the way to the
  /// same destination, and whose locks have died with their owners, are removed first.
  void share(const std::filesystem::path& name);

  /// Does all that can fail short of taking the name, so that several files can appear together.
  void finish();
  /// Finishes, and replaces whatever had the name.
  void commit();

 private:
  void open_temporary(Temporary temporary);
  /// Makes a hidden name for the file: links it there if it is open, or else creates it there.
  void take_temporary_name();
  /// Going past the process's limit on file size would raise a signal that ends it.
  void check_size_limit(std::int64_t added_bytes) const;

  Destination destination_;
  Descriptor file_;
  std::filesystem::path temporary_path_;
  std::int64_t size_ = 0;
};

/// A new hidden name beside the destination, for OutputFile::share().
[[nodiscard]] std::filesystem::path name_for_sharing(const Destination& destination);

/// Has discard_unfinished_outputs() remove a file that another process shares, which may be killed
/// before it can do so itself.
void adopt_shared_output(const std::filesystem::path& name);

}  // namespace runnel::detail::io
