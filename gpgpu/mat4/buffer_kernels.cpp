#include "mat4/buffer_kernels.hpp"

#include <algorithm>

namespace runnel::detail::mat4 {
namespace {

/// A run of floats, folded into the rows of a buffer.
class FoldedFloats {
 public:
  FoldedFloats(Device& device, std::int64_t floats)
      : queue_(device.queue()),
        floats_(floats),
        width_(std::min(widest_row, round_up(floats, unpadded_row))),
        buffer_(device.allocate({ceil_div(floats, width_), width_, sizeof(float), true})) {}

  [[nodiscard]] View view() const { return buffer_->view(); }

  void upload(const float* from) const {
    for (const View part : {whole_rows(), last_row()}) {
      if (!part.empty()) queue_.upload(part, from + part.row * width_, pitch());
    }
  }

  void download(float* to) const {
    for (const View part : {whole_rows(), last_row()}) {
      if (!part.empty()) queue_.download(to + part.row * width_, pitch(), part);
    }
  }

 private:
  /// No GPU back end pads a row that is a multiple of this.
  static constexpr std::int64_t unpadded_row = 32;
  /// Where a storage buffer may have 2 GiB, one panel this wide holds over ten million matrices.
  static constexpr std::int64_t widest_row = 8192;

  [[nodiscard]] std::int64_t pitch() const { return width_ * std::int64_t{sizeof(float)}; }
  [[nodiscard]] View whole_rows() const { return view().part(0, 0, floats_ / width_, width_); }
  [[nodiscard]] View last_row() const {
    return view().part(floats_ / width_, 0, 1, floats_ % width_);
  }

  Queue& queue_;
  std::int64_t floats_;
  std::int64_t width_;
  std::unique_ptr<Buffer> buffer_;
};

class BufferBatch final : public Batch {
 public:
  BufferBatch(Device& device, BufferKernels& kernels, const Products& host)
      : kernels_(kernels),
        host_(host),
        a_(device, std::ssize(host.a)),
        b_(device, std::ssize(host.b)),
        c_(device, std::ssize(host.c)) {
    a_.upload(host.a.data());
    b_.upload(host.b.data());
  }

  void multiply() override {
    kernels_.multiply({.a = {a_.view(), is_single(host_.a)},
                       .b = {b_.view(), is_single(host_.b)},
                       .c = c_.view(),
                       .count = host_.count(),
                       .form = host_.form});
  }

  void download() override { c_.download(host_.c.data()); }
  void overwrite() override { c_.upload(host_.c.data()); }

 private:
  BufferKernels& kernels_;
  Products host_;
  FoldedFloats a_;
  FoldedFloats b_;
  FoldedFloats c_;
};

}  // namespace

std::unique_ptr<Batch> BufferKernels::upload(const Products& products) {
  return std::make_unique<BufferBatch>(device_, *this, products);
}

}  // namespace runnel::detail::mat4
