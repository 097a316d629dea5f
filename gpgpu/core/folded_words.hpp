#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/device.hpp"

namespace runnel::detail {

/// A run of 32-bit words, folded into the rows of a buffer, for cuda and gl-compute. Its rows need
/// no padding, so within a panel a kernel sees one plain array.
class FoldedWords {
 public:
  /// Neither back end pads a row that is a multiple of this.
  static constexpr std::int64_t unpadded_row = 32;

  /// `widest_row` is a multiple of 32.
  FoldedWords(Device& device, std::int64_t words, std::int64_t widest_row)
      : queue_(device.queue()),
        width_(std::min(widest_row, round_up(words, unpadded_row))),
        buffer_(device.allocate({ceil_div(words, width_), width_, word_bytes})) {}

  /// In one panel. There may be most_in_a_panel() words.
  FoldedWords(Device& device, std::int64_t words) : FoldedWords(device, words, side_on(device)) {}

  /// For a device that has panels.
  [[nodiscard]] static std::int64_t most_in_a_panel(const Device& device) {
    return side_on(device) * side_on(device);
  }

  [[nodiscard]] View view() const { return buffer_->view(); }

  /// Both move the first `words` words.
  void upload(const void* from, std::int64_t words) const {
    for (const View part : {whole_rows(words), last_row(words)}) {
      if (part.empty()) continue;
      queue_.upload(part, static_cast<const std::byte*>(from) + part.row * pitch(), pitch());
    }
  }

  void download(void* to, std::int64_t words) const {
    for (const View part : {whole_rows(words), last_row(words)}) {
      if (part.empty()) continue;
      queue_.download(static_cast<std::byte*>(to) + part.row * pitch(), pitch(), part);
    }
  }

 private:
  static constexpr int word_bytes = 4;

  static std::int64_t side_on(const Device& device) {
    return device.panel_side(word_bytes).value_or(8192);
  }

  [[nodiscard]] std::int64_t pitch() const { return width_ * word_bytes; }
  [[nodiscard]] View whole_rows(std::int64_t words) const {
    return view().part(0, 0, words / width_, width_);
  }
  [[nodiscard]] View last_row(std::int64_t words) const {
    return view().part(words / width_, 0, 1, words % width_);
  }

  Queue& queue_;
  std::int64_t width_;
  std::unique_ptr<Buffer> buffer_;
};

}  // namespace runnel::detail
