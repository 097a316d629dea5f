#pragma once

#include <cstdint>

#include "core/pitched_buffer.hpp"

namespace runnel::detail::cuda {

/// A View as a kernel sees it. Row and column numbers fit 32 bits; their product need not.
template <typename T>
struct MatrixRef {
  T* data;
  std::int64_t stride;  ///< Entries from one row to the next.
  int rows;
  int columns;

  __device__ T& operator()(int row, int column) const { return data[row * stride + column]; }
  [[nodiscard]] __device__ bool contains(int row, int column) const {
    return row < rows && column < columns;
  }
};

template <typename T>
[[nodiscard]] MatrixRef<T> ref_of(const View& view) {
  return {row_of<T>(view), pitch_of(view) / static_cast<std::int64_t>(sizeof(T)),
          static_cast<int>(view.rows), static_cast<int>(view.columns)};
}

}  // namespace runnel::detail::cuda
