// Highway compiles this file once for each instruction set, and picks one at run time.
#include "paths/rows/lanes.hpp"

#include <algorithm>
#include <cstring>

#include "paths/bands/cap.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paths/rows/lanes.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace runnel::detail::apsp::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Vectors of a size known at compile time, so that a vertex's lanes can be held in registers.
template <typename T>
using Tag = hn::CappedTag<T, (HWY_HAVE_SCALABLE ? 16 : 64) / sizeof(T)>;

template <typename T, int Bytes>
class Lanes {
 public:
  static constexpr std::int64_t count = Bytes / sizeof(T);

  HWY_INLINE explicit Lanes(T value) {
    for (auto& vector : vectors_) vector = hn::Set(Tag<T>(), value);
  }
  HWY_INLINE void lower(const T* tails, T weight) {
    const auto weights = hn::Set(Tag<T>(), weight);
    for (std::size_t i = 0; i < size; ++i) {
      vectors_[i] = hn::Min(vectors_[i], hn::Add(hn::Load(Tag<T>(), tails + i * each), weights));
    }
  }
  [[nodiscard]] HWY_INLINE bool equal(const T* others) const {
    auto same = hn::Eq(vectors_[0], hn::Load(Tag<T>(), others));
    for (std::size_t i = 1; i < size; ++i)
      same = hn::And(same, hn::Eq(vectors_[i], hn::Load(Tag<T>(), others + i * each)));
    return hn::AllTrue(Tag<T>(), same);
  }
  HWY_INLINE void store(T* to) const {
    for (std::size_t i = 0; i < size; ++i) hn::Store(vectors_[i], Tag<T>(), to + i * each);
  }

 private:
  static constexpr std::size_t each = hn::MaxLanes(Tag<T>());
  static constexpr std::size_t size = count / each;
  hn::Vec<Tag<T>> vectors_[size];
};

/// A vertex is as far as the best of the arcs that come down to it, or else, for a source that lies
/// under it, as that source's own climb.
template <typename T>
void descend(const typename LaneKernels<T>::Sweep& given, std::span<const Step> steps,
             std::int32_t arc) {
  using Row = Lanes<T, sweep_bytes>;
  const auto [arcs, ranks, count, climbs, stack, columns] = given;
  // Steps come by falling rank, so the sources above the step in hand are behind it for good.
  int end = count;
  for (const Step& step : steps) {
    Row best(cap<T>);
    for (; arc < step.arcs_end; ++arc)
      best.lower(stack + arcs[arc].row * Row::count, arcs[arc].weight);
    T* const own = stack + step.row * Row::count;
    best.store(own);
    while (end > 0 && ranks[end - 1] > step.rank) --end;
    const bool has_sources = end > 0 && ranks[end - 1] >= step.first;
    for (int lane = end - 1; has_sources && lane >= 0 && ranks[lane] >= step.first; --lane) {
      own[lane] = std::min(own[lane], climbs[step.depth * Row::count + lane]);
    }
    if (step.column < 0) continue;
    T* const column = columns + std::int64_t{step.column} * count;
    if (count == Row::count && !has_sources) {
      best.store(column);
    } else {
      std::memcpy(column, own, count * sizeof(T));
    }
  }
}

/// Distances are lowered in place, so that later vertices gain by them in the same round.
template <typename T>
bool relax(const typename LaneKernels<T>::Relaxation& given, std::int32_t round) {
  using Row = Lanes<T, relax_bytes>;
  const auto [starts, arcs, distances, changed_in] = given;
  bool has_changed = false;
  for (std::int64_t vertex = 0; vertex + 1 < std::ssize(starts); ++vertex) {
    T* const own = distances + vertex * Row::count;
    Row best(cap<T>);
    best.lower(own, 0);
    for (std::int64_t arc = starts[vertex]; arc < starts[vertex + 1]; ++arc) {
      // A tail that has not changed is replaced by the vertex itself, which is in the cache.
      const std::int64_t tail = arcs[arc].row;
      best.lower(distances + (changed_in[tail] >= round - 1 ? tail : vertex) * Row::count,
                 arcs[arc].weight);
    }
    if (best.equal(own)) continue;
    best.store(own);
    changed_in[vertex] = round;
    has_changed = true;
  }
  return has_changed;
}

/// It goes 16 columns at a time, so that each row is written in whole cache lines.
template <typename T>
void transpose(std::span<T* const> rows, const T* columns, std::int64_t count) {
  const std::int64_t lanes = std::ssize(rows);
  for (std::int64_t first = 0; first < count; first += 16) {
    const std::int64_t last = std::min(first + 16, count);
    std::int64_t lane = 0;
#if HWY_TARGET != HWY_SCALAR
    if constexpr (sizeof(T) == 4) {
      const hn::FixedTag<T, 4> four;
      for (; last == first + 16 && lane + 4 <= lanes; lane += 4) {
        for (std::int64_t j = first; j < last; j += 4) {
          const T* const corner = columns + j * lanes + lane;
          const auto a = hn::LoadU(four, corner);
          const auto b = hn::LoadU(four, corner + lanes);
          const auto c = hn::LoadU(four, corner + 2 * lanes);
          const auto d = hn::LoadU(four, corner + 3 * lanes);
          const auto low_ac = hn::InterleaveLower(four, a, c);
          const auto low_bd = hn::InterleaveLower(four, b, d);
          const auto high_ac = hn::InterleaveUpper(four, a, c);
          const auto high_bd = hn::InterleaveUpper(four, b, d);
          hn::StoreU(hn::InterleaveLower(four, low_ac, low_bd), four, rows[lane] + j);
          hn::StoreU(hn::InterleaveUpper(four, low_ac, low_bd), four, rows[lane + 1] + j);
          hn::StoreU(hn::InterleaveLower(four, high_ac, high_bd), four, rows[lane + 2] + j);
          hn::StoreU(hn::InterleaveUpper(four, high_ac, high_bd), four, rows[lane + 3] + j);
        }
      }
    }
#endif
    for (; lane < lanes; ++lane) {
      for (std::int64_t j = first; j < last; ++j) rows[lane][j] = columns[j * lanes + lane];
    }
  }
}

void find_lane_kernels(ElementType type, void* kernels) {
  visit_type(type, [&]<typename T>(T) {
    *static_cast<LaneKernels<T>*>(kernels) = {descend<T>, relax<T>, transpose<T>};
  });
}

}  // namespace
}  // namespace runnel::detail::apsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace runnel::detail::apsp {

HWY_EXPORT(find_lane_kernels);

template <typename T>
LaneKernels<T> lane_kernels() {
  LaneKernels<T> kernels{};
  HWY_DYNAMIC_DISPATCH(find_lane_kernels)(element_type_of<T>, &kernels);
  return kernels;
}

template LaneKernels<std::uint16_t> lane_kernels();
template LaneKernels<std::int32_t> lane_kernels();
template LaneKernels<float> lane_kernels();
template LaneKernels<double> lane_kernels();

}  // namespace runnel::detail::apsp
#endif
