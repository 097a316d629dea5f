// Surveying and converting a matrix in the caller's device memory. Each kernel is one pass over
// the matrix, and bandwidth is its limit.
#include "paths/tiles/lane_kernels.hpp"

#include <bit>

#include "cuda/core/check.hpp"
#include "cuda/core/device.hpp"
#include "cuda/core/matrix_ref.cuh"
#include "cuda/paths/kernels.hpp"

namespace runnel::detail::cuda {
namespace {

using apsp::cap;

constexpr int warp_size = 32;
constexpr int row_threads = 256;
constexpr int row_run = 8;  ///< Loads that a thread has in flight.
constexpr int square_side = 32;
constexpr int square_rows = 8;

/// The findings of all blocks. All zeros is an empty survey.
struct Findings {
  unsigned long long largest_bits;  ///< Of a double; those that are not negative order as bits do.
  unsigned long long flags;
};
constexpr unsigned capped_flag = 1;
constexpr unsigned invalid_flag = 2;
constexpr unsigned asymmetric_flag = 4;

/// A block owns a row.
template <typename T>
__global__ void survey_rows(MatrixRef<T> matrix, Findings* findings) {
  const int row = static_cast<int>(blockIdx.x);
  T largest = 0;
  unsigned flags = 0;
#pragma unroll row_run
  for (int column = static_cast<int>(threadIdx.x); column < matrix.columns; column += row_threads) {
    const T weight = matrix(row, column);
    if (!(static_cast<double>(weight) >= 0)) flags |= invalid_flag;
    if (column != row && weight >= cap<T>) flags |= capped_flag;
    if (column != row && weight < cap<T> && weight > largest) largest = weight;
  }

  auto bits = static_cast<unsigned long long>(__double_as_longlong(static_cast<double>(largest)));
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    bits = max(bits, __shfl_xor_sync(~0U, bits, distance));
    flags |= __shfl_xor_sync(~0U, flags, distance);
  }
  // Most warps have no news, and a plain look at the findings spares them the atomics.
  if (threadIdx.x % warp_size != 0) return;
  const volatile Findings& so_far = *findings;
  if (bits > so_far.largest_bits) atomicMax(&findings->largest_bits, bits);
  if ((flags & ~so_far.flags) != 0) atomicOr(&findings->flags, flags);
}

/// A block owns a band of 32 rows, and compares each of its squares from the diagonal on with the
/// mirror image, until it meets a difference.
template <typename T>
__global__ void survey_symmetry(MatrixRef<T> matrix, Findings* findings) {
  __shared__ T mirror[square_side][square_side + 1];
  const int x = static_cast<int>(threadIdx.x);
  const int top = static_cast<int>(blockIdx.x) * square_side;
  const int left_step = static_cast<int>(gridDim.y) * square_side;

  for (int left = top + static_cast<int>(blockIdx.y) * square_side; left < matrix.columns;
       left += left_step) {
    T own[square_side / square_rows];
#pragma unroll
    for (int step = 0; step < square_side / square_rows; ++step) {
      const int y = static_cast<int>(threadIdx.y) + step * square_rows;
      own[step] = matrix.contains(top + y, left + x) ? matrix(top + y, left + x) : 0;
      mirror[x][y] = matrix.contains(left + y, top + x) ? matrix(left + y, top + x) : 0;
    }
    __syncthreads();  // The mirror image is whole.
    bool differs = false;
#pragma unroll
    for (int step = 0; step < square_side / square_rows; ++step) {
      differs |= own[step] != mirror[threadIdx.y + step * square_rows][x];
    }
    // Everyone has finished with the mirror image, and all leave together or not at all.
    if (__syncthreads_or(differs) != 0) {
      if (x == 0 && threadIdx.y == 0) atomicOr(&findings->flags, asymmetric_flag);
      return;
    }
  }
}

/// A block owns a row, and writes only the entries that change.
template <typename T>
__global__ void normalize_rows(MatrixRef<T> matrix) {
  const int row = static_cast<int>(blockIdx.x);
  for (int first = static_cast<int>(threadIdx.x); first < matrix.columns;
       first += row_threads * row_run) {
    T weights[row_run];
#pragma unroll
    for (int i = 0; i < row_run; ++i) {
      weights[i] = matrix(row, min(first + i * row_threads, matrix.columns - 1));
    }
#pragma unroll
    for (int i = 0; i < row_run; ++i) {
      const int column = first + i * row_threads;
      const T weight = column == row ? 0 : apsp::normalized(weights[i]);
      if (column < matrix.columns && (weight != weights[i] || weight == 0)) {
        matrix(row, column) = weight;
      }
    }
  }
}

/// A block owns a row, and converts it a run at a time. Narrow entries lie before their wide
/// selves, so narrowing goes forward and widening backward: neither overwrites what it has yet to
/// read.
template <typename From, typename To>
__global__ void repack_rows(MatrixRef<std::int32_t> matrix) {
  const int row = static_cast<int>(blockIdx.x);
  const auto* from = reinterpret_cast<const From*>(&matrix(row, 0));
  auto* to = reinterpret_cast<To*>(&matrix(row, 0));
  const int runs = (matrix.columns - 1) / (row_threads * row_run) + 1;

  for (int step = 0; step < runs; ++step) {
    const int run = sizeof(To) < sizeof(From) ? step : runs - 1 - step;
    const int first = run * row_threads * row_run + static_cast<int>(threadIdx.x);
    From weights[row_run];
#pragma unroll
    for (int i = 0; i < row_run; ++i) {
      weights[i] = from[min(first + i * row_threads, matrix.columns - 1)];
    }
    __syncthreads();  // The whole run is read before any of it is overwritten.
#pragma unroll
    for (int i = 0; i < row_run; ++i) {
      const int column = first + i * row_threads;
      if (column < matrix.columns) to[column] = column == row ? 0 : apsp::recapped<To>(weights[i]);
    }
  }
}

class CudaLaneKernels final : public apsp::LaneKernels {
 public:
  explicit CudaLaneKernels(Device& device)
      : queue_(device.queue()),
        stream_(launch_target(device).stream),
        findings_(device.allocate({1, 2, sizeof(unsigned long long)})) {}

  apsp::WeightSurvey survey(View matrix, ElementType type) override {
    return inspect(matrix, type, true);
  }
  apsp::LaneRange range(View matrix, ElementType type) override {
    return inspect(matrix, type, false).range;
  }

  void normalize(View matrix, ElementType type) override {
    visit_type(type, [&](auto zero) { launch_on_rows(normalize_rows<decltype(zero)>, matrix); });
  }
  void narrow(View matrix) override {
    launch_on_rows(repack_rows<std::int32_t, std::uint16_t>, matrix);
  }
  void widen(View matrix) override {
    launch_on_rows(repack_rows<std::uint16_t, std::int32_t>, matrix);
  }

 private:
  template <typename T, typename... Arguments>
  void launch_on_rows(void (*kernel)(MatrixRef<T>, Arguments...), View matrix,
                      Arguments... arguments) {
    if (matrix.empty()) return;
    kernel<<<matrix.rows, row_threads, 0, stream_>>>(ref_of<T>(matrix), arguments...);
    check_launch();
  }

  template <typename T>
  void launch_survey(View matrix, Findings* findings, bool with_symmetry) {
    launch_on_rows(survey_rows<T>, matrix, findings);
    if (!with_symmetry || matrix.empty()) return;
    constexpr int blocks_a_band = 16;
    const dim3 blocks(ceil_div(matrix.rows, square_side), blocks_a_band);
    survey_symmetry<<<blocks, dim3(square_side, square_rows), 0, stream_>>>(ref_of<T>(matrix),
                                                                            findings);
    check_launch();
  }

  apsp::WeightSurvey inspect(View matrix, ElementType type, bool with_symmetry) {
    auto* on_device = row_of<Findings>(findings_->view());
    check(cudaMemsetAsync(on_device, 0, sizeof(Findings), stream_), "clear memory");
    visit_type(type,
               [&](auto zero) { launch_survey<decltype(zero)>(matrix, on_device, with_symmetry); });
    Findings findings{};
    queue_.download(&findings, sizeof findings, findings_->view());
    return {.range = {.largest = std::bit_cast<double>(findings.largest_bits),
                      .capped = (findings.flags & capped_flag) != 0},
            .valid = (findings.flags & invalid_flag) == 0,
            .symmetric = (findings.flags & asymmetric_flag) == 0};
  }

  Queue& queue_;
  cudaStream_t stream_;
  std::unique_ptr<Buffer> findings_;
};

}  // namespace

std::unique_ptr<Kernels> build_lane_kernels(Device& device) {
  return std::make_unique<CudaLaneKernels>(device);
}

}  // namespace runnel::detail::cuda
