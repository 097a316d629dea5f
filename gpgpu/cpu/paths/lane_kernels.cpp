// Surveying and converting a matrix in the caller's host memory.
#include "paths/tiles/lane_kernels.hpp"

#include <cstring>
#include <mutex>
#include <vector>

#include "cpu/core/device.hpp"
#include "cpu/paths/kernels.hpp"
#include "paths/numbers/lane_rows.hpp"

namespace runnel::detail::cpu {
namespace {

using apsp::cap;

class CpuLaneKernels final : public apsp::LaneKernels {
 public:
  explicit CpuLaneKernels(int threads) : threads_(threads) {}

  apsp::WeightSurvey survey(View matrix, ElementType type) override {
    return visit_type(type, [&]<typename T>(T) {
      std::atomic<bool> valid = true;
      for_each_row(matrix, [&](std::int64_t i) {
        const T* row = row_of<T>(matrix, i);
        if (!std::all_of(row, row + matrix.columns, [](double weight) { return weight >= 0; })) {
          valid = false;
        }
      });
      const bool symmetric = apsp::all_mirrored_pairs(row_of<T>(matrix), pitch_of(matrix),
                                                      matrix.rows, threads_, std::equal_to());
      return apsp::WeightSurvey{range(matrix, type), valid, symmetric};
    });
  }

  apsp::LaneRange range(View matrix, ElementType type) override {
    apsp::LaneRange whole;
    std::mutex mutex;
    visit_type(type, [&]<typename T>(T) {
      for_each_row(matrix, [&](std::int64_t i) {
        const T* row = row_of<T>(matrix, i);
        apsp::LaneRange part = apsp::range_of(row, i);
        part.merge(apsp::range_of(row + i + 1, matrix.columns - i - 1));
        const std::scoped_lock lock(mutex);
        whole.merge(part);
      });
    });
    return whole;
  }

  void normalize(View matrix, ElementType type) override {
    visit_type(type, [&]<typename T>(T) {
      for_each_row(matrix, [&](std::int64_t i) {
        T* row = row_of<T>(matrix, i);
        std::transform(row, row + matrix.columns, row, apsp::normalized<T>);
        row[i] = 0;
      });
    });
  }

  void narrow(View matrix) override { repack<std::int32_t, std::uint16_t>(matrix); }
  void widen(View matrix) override { repack<std::uint16_t, std::int32_t>(matrix); }

 private:
  template <typename Body>
  void for_each_row(View matrix, Body body) const {
    parallel_for(threads_, matrix.rows, rows_per_task(matrix.columns),
                 [&](std::int64_t first, std::int64_t last) {
                   for (std::int64_t i = first; i < last; ++i) body(i);
                 });
  }

  template <typename From, typename To>
  void repack(View matrix) const {
    for_each_row(matrix, [&](std::int64_t i) {
      std::vector<From> before(matrix.columns);
      std::memcpy(before.data(), row_of(matrix, i), before.size() * sizeof(From));
      To* row = row_of<To>(matrix, i);
      std::ranges::transform(before, row, apsp::recapped<To, From>);
      row[i] = 0;
    });
  }

  int threads_;
};

}  // namespace

std::unique_ptr<Kernels> build_lane_kernels(Device& device) {
  return std::make_unique<CpuLaneKernels>(threads_of(device));
}

}  // namespace runnel::detail::cpu
