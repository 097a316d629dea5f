#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/error.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::io {

/// All the bytes of a file or a pipe, and the errors that name it. Copies share the bytes.
class InputFile {
 public:
  /// Maps a regular file and reads anything else to its end, and unpacks either if it is gzipped.
  /// "-" is standard input. `encoding` is as in ReadOptions; leave it out where the user has no way
  /// to name one. `threads` check its text.
  InputFile(const std::filesystem::path& path, const Monitor& monitor,
            std::optional<std::string_view> encoding = {}, int threads = 1);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// In lower case, with its dot, and looking past ".gz".
  [[nodiscard]] const std::string& extension() const { return extension_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::int64_t size() const { return std::ssize(bytes_); }
  [[nodiscard]] int threads() const { return threads_; }
  /// Keeps the bytes alive, and is what the checks of core/mapped_file.hpp take.
  [[nodiscard]] const std::shared_ptr<const void>& owner() const { return storage_; }

  /// Throws InputError if the file has been cut short or written to, so that what was read from it
  /// is not its content. Every reader ends with this, and the errors below begin with it.
  void check_unchanged() const;
  /// For a reader's last line: `result`, if the file is unchanged.
  template <typename Result>
  [[nodiscard]] Result if_unchanged(Result result) const {
    check_unchanged();
    return result;
  }

  /// What the file or the user says that it is. Empty if neither does, which means UTF-8.
  [[nodiscard]] const std::string& encoding() const { return encoding_; }
  /// Whether it has an encoding, or starts with no zero byte.
  [[nodiscard]] bool is_text() const;
  /// Throws InputError unless is_text(). `nor` says what else the file might have been.
  void require_text(std::string_view nor) const;
  /// Whether text() will succeed.
  [[nodiscard]] bool can_decode() const;
  /// The content as composed UTF-8, with no NUL and no byte-order mark. The first call checks and
  /// converts it, so one thread must make that call alone.
  [[nodiscard]] std::string_view text() const;
  /// Throws UnsupportedError for an archive, and for any compression but gzip.
  void refuse_encoded() const;

  /// Throws MemoryError rather than let what is made from this file outgrow the memory.
  void append_if_it_fits(std::string& content, std::string_view more) const;

  /// Throws InputError as "file: cause".
  [[noreturn]] void fail(std::string_view cause, std::vector<Remedy> remedies = {}) const;
  /// Throws InputError as "file:line: cause".
  [[noreturn]] void fail_at(std::int64_t line, std::string_view cause,
                            std::vector<Remedy> remedies = {}) const;
  /// Throws InputError for what follows the text `before`, with its line and a way on.
  [[noreturn]] void fail_decoding(std::string_view before, std::string_view cause) const;
  [[nodiscard]] std::vector<Remedy> encoding_remedies() const;
  /// Throws UnsupportedError as "file: cause".
  [[noreturn]] void refuse(std::string_view cause, std::vector<Remedy> remedies = {}) const;

 private:
  void read_to_end(int descriptor, const Monitor& monitor);
  void load(const std::filesystem::path& path, const Monitor& monitor);
  void hold(std::string content);

  std::string name_;
  std::string extension_;
  int threads_;
  std::string encoding_;
  bool takes_encoding_ = false;  ///< Whether naming one would help.
  std::string_view bytes_;
  std::shared_ptr<const void> storage_;
  mutable std::optional<std::string_view> text_;
  mutable std::shared_ptr<const std::string> converted_;
};

}  // namespace runnel::detail::io
