#include "cuda/core/transfer.hpp"

#include <algorithm>
#include <vector>

#include "core/host_memory.hpp"
#include "core/pitched_buffer.hpp"
#include "cuda/core/api.hpp"

namespace runnel::detail::cuda {
namespace {

constexpr std::int64_t chunk_bytes = 16 << 20;

std::int64_t row_bytes(const View& view) {
  return view.columns * view.buffer->shape().element_bytes;
}

bool gpu_can_reach(const void* memory) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory), "inspect a pointer");
  return attributes.type != cudaMemoryTypeUnregistered;
}

/// Bands of rows that each fit a pinned buffer. None if the view is better left to the driver.
std::vector<View> chunks_of(const View& view, const void* other_side) {
  std::vector<View> chunks;
  if (view.rows * row_bytes(view) <= chunk_bytes || row_bytes(view) > chunk_bytes) return chunks;
  if (gpu_can_reach(other_side)) return chunks;
  const std::int64_t rows = chunk_bytes / row_bytes(view);
  for (std::int64_t first = 0; first < view.rows; first += rows) {
    chunks.push_back(view.part(first, 0, std::min(rows, view.rows - first), view.columns));
  }
  return chunks;
}

}  // namespace

void Transfers::upload(View to, const std::byte* from, std::int64_t pitch) {
  const std::vector<View> chunks = chunks_of(to, from);
  if (chunks.empty() && !to.empty()) start(row_of(to), pitch_of(to), from, pitch, to);
  for (std::int64_t i = 0; i < std::ssize(chunks); ++i) {
    const View& chunk = chunks[i];
    copy_rows({staging(i), row_bytes(to)}, {from + (chunk.row - to.row) * pitch, pitch}, chunk.rows,
              row_bytes(to), threads_);
    finish();  // The chunk before has left the buffer that the next one fills.
    start(row_of(chunk), pitch_of(chunk), staging(i), row_bytes(to), chunk);
  }
  finish();
}

void Transfers::download(std::byte* to, std::int64_t pitch, View from) {
  const std::vector<View> chunks = chunks_of(from, to);
  const auto fetch = [&](std::int64_t i) {
    if (i >= std::ssize(chunks)) return;
    start(staging(i), row_bytes(from), row_of(chunks[i]), pitch_of(from), chunks[i]);
  };
  if (chunks.empty() && !from.empty()) start(to, pitch, row_of(from), pitch_of(from), from);
  fetch(0);
  for (std::int64_t i = 0; i < std::ssize(chunks); ++i) {
    finish();
    fetch(i + 1);
    copy_rows({to + (chunks[i].row - from.row) * pitch, pitch}, {staging(i), row_bytes(from)},
              chunks[i].rows, row_bytes(from), threads_);
  }
  finish();
}

std::byte* Transfers::staging(std::int64_t chunk) {
  if (!pinned_) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, 2 * chunk_bytes), "pin host memory");
    pinned_.reset(memory);
  }
  return static_cast<std::byte*>(pinned_.get()) + chunk % 2 * chunk_bytes;
}

void Transfers::start(void* to, std::int64_t to_pitch, const void* from, std::int64_t from_pitch,
                      const View& size) const {
  // A pitch is limited to 2 GiB, and rows without gaps need none.
  const bool is_one_run = size.rows == 1 || std::max(to_pitch, from_pitch) == row_bytes(size);
  check(is_one_run
            ? cudaMemcpyAsync(to, from, size.rows * row_bytes(size), cudaMemcpyDefault, stream_)
            : cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes(size), size.rows,
                                cudaMemcpyDefault, stream_),
        "copy between host and device");
}

void Transfers::finish() const {
  check(cudaStreamSynchronize(stream_), "finish its work");
}

}  // namespace runnel::detail::cuda
