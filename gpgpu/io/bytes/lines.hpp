#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "io/bytes/input_file.hpp"
#include "io/bytes/text.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::io {

/// How many bytes come before the first that is either of two, or all of them if none is. It tests
/// eight at a time, so that fields of uneven length cost few wrong guesses of a branch.
[[nodiscard]] inline std::size_t length_before(std::string_view text, char one, char other) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::size_t length = 0;
  for (std::uint64_t word = 0; length + sizeof word <= text.size(); length += sizeof word) {
    std::memcpy(&word, text.data() + length, sizeof word);
    const auto mark = [&](char letter) {
      const std::uint64_t difference = word ^ (ones * static_cast<unsigned char>(letter));
      return (difference - ones) & ~difference & (ones << 7U);
    };
    if (const std::uint64_t marks = mark(one) | mark(other); marks != 0) {
      return length + std::countr_zero(marks) / 8;
    }
  }
  while (length < text.size() && text[length] != one && text[length] != other) ++length;
  return length;
}

/// Walks the lines of a text, whether they end in LF, CRLF or CR, and reports progress as it goes.
/// A copy is a bookmark.
class Lines {
 public:
  Lines(const InputFile& file, const Monitor& monitor)
      : file_(&file), monitor_(&monitor), rest_(file.text()), size_(std::ssize(rest_)) {}

  /// Moves to the next line. False if there is none.
  bool next() {
    if (rest_.empty()) return false;
    const std::size_t length = length_before(rest_, '\n', '\r');
    text_ = without_byte_order_mark(rest_.substr(0, length));
    rest_.remove_prefix(length);
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    ++number_;

    if (const std::int64_t done = size_ - std::ssize(rest_); done >= next_report_) {
      next_report_ = done + bytes_between_reports;
      report_progress(*monitor_, "reading", static_cast<double>(done) / static_cast<double>(size_));
    }
    return true;
  }

  /// Moves on to the line that holds this byte of the file's text.
  void advance_to(std::int64_t offset) {
    while (size_ - std::ssize(rest_) <= offset && next()) {
    }
  }

  [[nodiscard]] std::string_view text() const { return text_; }
  /// From 1.
  [[nodiscard]] std::int64_t number() const { return number_; }
  [[nodiscard]] const InputFile& file() const { return *file_; }

  void check_stop() const { throw_if_stopped(*monitor_); }

  /// Throws InputError about this line.
  [[noreturn]] void fail(std::string_view cause, std::vector<Remedy> remedies = {}) const {
    file_->fail_at(number_, cause, std::move(remedies));
  }

 private:
  static constexpr std::int64_t bytes_between_reports = 1 << 22;

  const InputFile* file_;
  const Monitor* monitor_;
  std::string_view rest_;
  std::int64_t size_;
  std::string_view text_;
  std::int64_t number_ = 0;
  std::int64_t next_report_ = bytes_between_reports;
};

}  // namespace runnel::detail::io
