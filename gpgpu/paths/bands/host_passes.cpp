// The passes on the host: a row at a time, as doubles, on all threads.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "core/parallel.hpp"
#include "core/wide_loop.hpp"
#include "paths/bands/passes.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {
namespace {

/// Adding zero turns -0.0, which is negative when compared as an integer, into 0.0.
template <typename T>
RUNNEL_WIDE_LOOP void store_entries(T* entries, std::span<const double> values, double none) {
  for (std::size_t j = 0; j < values.size(); ++j) {
    entries[j] = static_cast<T>(values[j] < none ? values[j] : none) + T{0};
  }
}

/// Every solve is proven by this, so it reads the entries in their own narrow type.
template <typename T>
RUNNEL_WIDE_LOOP ValueRange extent_of(const T* entries, std::int64_t size, T none) {
  T lowest = none;
  T highest = std::numeric_limits<T>::lowest();
  int count = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(+ : count)
  for (std::int64_t j = 0; j < size; ++j) {
    const T entry = entries[j];
    const T if_path = entry < none ? entry : std::numeric_limits<T>::lowest();
    lowest = entry < lowest ? entry : lowest;
    highest = if_path > highest ? if_path : highest;
    count += entry < none ? 1 : 0;
  }
  return count == 0 ? ValueRange() : ValueRange{count, 1.0 * lowest, 1.0 * highest};
}

/// Of the reciprocals of the values above zero. Each lane of a vector has a sum of its own.
RUNNEL_WIDE_LOOP CompensatedSum sum_of_reciprocals(std::span<const double> values) {
  constexpr std::size_t lanes = 8;
  std::array<double, lanes> high{};
  std::array<double, lanes> low{};
  std::size_t first = 0;
  for (; first + lanes <= values.size(); first += lanes) {
#pragma omp simd
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      CompensatedSum sum{high[lane], low[lane]};
      sum.add(1 / (values[first + lane] > 0 ? values[first + lane] : infinity));
      high[lane] = sum.high;
      low[lane] = sum.low;
    }
  }
  CompensatedSum sum;
  for (std::size_t lane = 0; lane < lanes; ++lane) sum.add({high[lane], low[lane]});
  for (const double value : values.subspan(first)) sum.add(value > 0 ? 1 / value : 0);
  return sum;
}

/// Whether the values are the stored entries, all of them and as they stand.
bool is_plain(const Band& band) {
  return band.stored.device != nullptr && band.stored.none < infinity && band.is_in_order() &&
         band.columns.offsets.empty() && band.limit == infinity && !band.has_diagonal;
}

void reduce_row(Totals& totals, const Band& band, std::int64_t i, const Reduce& what,
                std::vector<double>& values) {
  if (what.detail == Detail::extent && is_plain(band)) {
    return visit_type(band.stored.type, [&]<typename T>(T) {
      totals.range.merge({extent_of(band.stored.row<T>(band.rows.place(i)) + band.columns.first,
                                    band.columns.count, static_cast<T>(band.stored.none))});
    });
  }
  if (what.detail == Detail::sum && band.has_diagonal && band.least == 0 &&
      band.stored.device != nullptr && band.is_in_order() && band.columns.offsets.empty() &&
      band.columns.keys.empty()) {
    return visit_type(band.stored.type, [&]<typename T>(T) {
      const std::span<const T> row(band.stored.row<T>(band.rows.place(i)) + band.columns.first,
                                   band.columns.count);
      const auto own = std::min<std::size_t>(band.rows.key(i) - band.columns.first, row.size());
      totals.add(row.first(own), band.limit);
      totals.add(row.subspan(std::min(own + 1, row.size())), band.limit);
    });
  }
  values.resize(band.columns.count);
  band.read(i, 0, values, infinity);
  if (what.detail == Detail::weights) {
    totals.range.add(values);
    const double own = band.has_diagonal ? band.entries.at(i, i) : 0;
    if (!(own >= 0)) totals.range.add(own);
    return;
  }
  totals.add(values);
  if (what.detail != Detail::harmonic) return;
  for (std::int64_t j = 0; what.zero_floor > 0 && j < band.columns.count; ++j) {
    const double offset = std::abs(band.rows.offset(i) + band.columns.offset(j));
    if (values[j] <= what.zero_floor + what.zero_share * offset) values[j] = 0;
  }
  totals.harmonic.add(sum_of_reciprocals(values));
}

class HostPasses final : public PassKernels {
 public:
  explicit HostPasses(int threads) : threads_(threads) {}

  void fill(const StoredMatrix& to, std::span<const Edge> edges, const Monitor& monitor) override {
    visit_type(to.type, [&]<typename T>(T) {
      for_rows(to.view.rows, to.view.columns, monitor, [&](std::int64_t first, std::int64_t last) {
        for (; first < last; ++first) std::fill_n(to.row<T>(first), to.view.columns, to.none);
      });
      for_rows(std::ssize(edges), 1, monitor, [&](std::int64_t first, std::int64_t last) {
        for (const auto& [i, j, weight] : edges.subspan(first, last - first)) {
          to.row<T>(i)[j] = static_cast<T>(std::min(weight, to.none)) + T{0};
        }
      });
    });
  }

  void convert(const StoredMatrix& to, const Band& from, const Monitor& monitor) override {
    for_rows(to.view.rows, to.view.columns, monitor, [&](std::int64_t first, std::int64_t last) {
      std::vector<double> values(to.view.columns);
      for (std::int64_t i = first; i < last; ++i) {
        from.read(i, 0, values);
        from.scale.from_units(values);
        visit_type(to.type, [&]<typename T>(T) { store_entries(to.row<T>(i), values, to.none); });
      }
    });
  }

  bool mirror(const StoredMatrix& matrix, const StoredMatrix& image, Mirror how) override {
    return visit_type(matrix.type, [&]<typename T>(T) {
      if (how == Mirror::compare) return all_mirrored<T>(matrix, image, std::equal_to());
      return all_mirrored<T>(matrix, image, [](T& entry, T& other) {
        entry = other = std::min(entry, other);
        return true;
      });
    });
  }

  /// Parts are merged in order afterwards, so that sums do not depend on the threads.
  std::vector<Totals> reduce(const Band& band, const Reduce& what,
                             const Monitor& monitor) override {
    const std::int64_t grain = what.by_row ? 1 : rows_per_task(band.columns.count);
    std::vector<Totals> parts(ceil_div(band.rows.count, grain));
    for_rows(band.rows.count, band.columns.count, monitor, [&](std::int64_t i, std::int64_t last) {
      std::vector<double> values;
      for (; i < last; ++i) reduce_row(parts[i / grain], band, i, what, values);
    });
    if (what.by_row) return parts;
    Totals whole;
    for (const Totals& part : parts) whole.merge(part);
    return {whole};
  }

 private:
  void for_rows(std::int64_t rows, std::int64_t columns, const Monitor& monitor,
                const std::function<void(std::int64_t, std::int64_t)>& body) const {
    parallel_for(threads_, rows, rows_per_task(columns), [&](std::int64_t i, std::int64_t last) {
      throw_if_stopped(monitor);
      body(i, last);
    });
  }

  /// Whether holds(entry, its mirror image) throughout. It goes square by square, so that the
  /// strided side stays in the cache, and gives up soon after a failure.
  template <typename T, typename Predicate>
  bool all_mirrored(const StoredMatrix& matrix, const StoredMatrix& image, Predicate holds) const {
    constexpr std::int64_t side = 64;
    const bool is_own_image = matrix.buffer == image.buffer;
    const std::int64_t columns = matrix.view.columns;
    const std::int64_t stride = pitch_of(image.view) / std::int64_t{sizeof(T)};
    std::atomic<bool> all_hold = true;
    parallel_for(threads_, matrix.view.rows, side, [&](std::int64_t top, std::int64_t bottom) {
      for (std::int64_t left = is_own_image ? top : 0; left < columns && all_hold; left += side) {
        bool square_holds = true;
        for (std::int64_t i = top; i < bottom; ++i) {
          T* const row = matrix.row<T>(i);
          T* const column = image.row<T>(0) + i;
          for (std::int64_t j = left; j < std::min(left + side, columns); ++j) {
            square_holds &= holds(row[j], column[j * stride]);
          }
        }
        if (!square_holds) all_hold = false;
      }
    });
    return all_hold;
  }

  int threads_;
};

}  // namespace

std::unique_ptr<PassKernels> build_host_passes(Device& device) {
  return std::make_unique<HostPasses>(device.capabilities().threads);
}

}  // namespace runnel::detail::apsp
