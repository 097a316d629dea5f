// The inner loop of the cpu search: a matrix product whose results are never stored.
//
// A sweep takes the train rows one strip at a time. A strip is two vectors wide, a row in each
// lane, and sits in the first-level cache while every group of queries passes over it. The scores
// of a group against a strip live in registers, so a step costs two loads and a broadcast a query,
// and the rest is arithmetic. Each query keeps a bound, the worst score on its list. The finished
// scores are compared with the bounds where they lie, and after the first few strips almost none
// is lower, so the one branch is seldom taken.
//
// Every pair is summed in the same order, whichever lane it falls in, so equal rows tie exactly.
//
// Highway compiles this file once for each instruction set, and picks one at run time.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <type_traits>

#include "cpu/match/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/match/sweep.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace runnel::detail::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Vectors of a size known at compile time, so that they can be held in arrays.
template <typename T>
using LaneTag = hn::CappedTag<T, (HWY_HAVE_SCALABLE ? 16 : 64) / sizeof(T)>;
template <typename T>
using Vector = hn::Vec<LaneTag<T>>;

/// Two vectors of sums for each of these queries, two of the strip, one of a query and one product
/// fill the 16 registers of AVX2. AVX-512 has 32.
constexpr int group_rows = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3 ? 12 : 6;
constexpr int word_lanes = hn::MaxLanes(LaneTag<Word>());
constexpr int strip_rows = 2 * word_lanes;
static_assert(sweep_queries % group_rows == 0);

// The four kinds of arithmetic. Each adds the term of one packed word to a vector of sums.

/// The queries were negated when they were packed.
struct FloatProducts {
  using Sum = float;
  static HWY_INLINE Vector<Sum> add(Vector<Sum> sum, Vector<Sum> query, Vector<Sum> train) {
    return hn::MulAdd(query, train, sum);
  }
};

struct FloatDifferences {
  using Sum = float;
  static HWY_INLINE Vector<Sum> add(Vector<Sum> sum, Vector<Sum> query, Vector<Sum> train) {
    const auto difference = hn::Sub(query, train);
    return hn::MulAdd(difference, difference, sum);
  }
};

/// A word is two 16-bit integers, and one instruction multiplies and adds both.
struct PairProducts {
  using Sum = std::int32_t;
  static HWY_INLINE Vector<Sum> add(Vector<Sum> sum, Vector<Sum> query, Vector<Sum> train) {
    const LaneTag<Sum> tag;
#if HWY_TARGET == HWY_SCALAR
    const auto low = [](Sum word) { return static_cast<std::int16_t>(word); };
    return hn::Set(
        tag, sum.raw + low(query.raw) * low(train.raw) + (query.raw >> 16) * (train.raw >> 16));
#else
    const hn::Repartition<std::int16_t, LaneTag<Sum>> halves;
    // Only x86 keeps each pair's sum in its lane, so only there can the instruction add to `sum`.
    constexpr bool in_place = HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3;
    auto rest = hn::Zero(tag);
    const auto some = hn::ReorderWidenMulAccumulate(
        tag, hn::BitCast(halves, query), hn::BitCast(halves, train), in_place ? sum : rest, rest);
    return in_place ? some : hn::Add(sum, hn::RearrangeToOddPlusEven(some, rest));
#endif
  }
};

/// A word is four bits in each of four bytes, so one shuffle looks up the counts of all of them.
/// The counts are summed in bytes, which fold() adds up before they can overflow.
struct DifferingBits {
  using Sum = std::int32_t;
  static constexpr std::int64_t steps_in_a_byte = 255 / 4;

  static HWY_INLINE Vector<Sum> add(Vector<Sum> sum, Vector<Sum> query, Vector<Sum> train) {
    const LaneTag<Sum> tag;
#if HWY_TARGET == HWY_SCALAR
    const auto bits = static_cast<Word>(query.raw ^ train.raw);
    const Word pairs = bits - (bits >> 1 & 0x05050505);
    return hn::Set(tag,
                   static_cast<Sum>(sum.raw + (pairs & 0x03030303) + (pairs >> 2 & 0x03030303)));
#else
    const hn::Repartition<std::uint8_t, LaneTag<Sum>> bytes;
    alignas(16) static constexpr std::array<std::uint8_t, 16> bits_set{0, 1, 1, 2, 1, 2, 2, 3,
                                                                       1, 2, 2, 3, 2, 3, 3, 4};
    const auto counts = hn::TableLookupBytes(hn::LoadDup128(bytes, bits_set.data()),
                                             hn::BitCast(bytes, hn::Xor(query, train)));
    return hn::BitCast(tag, hn::Add(hn::BitCast(bytes, sum), counts));
#endif
  }

  static HWY_INLINE Vector<Sum> fold(Vector<Sum> counts) {
    const LaneTag<Sum> tag;
    const auto even_bytes = hn::Set(tag, 0x00FF00FF);
    const auto halves =
        hn::Add(hn::And(counts, even_bytes), hn::And(hn::ShiftRight<8>(counts), even_bytes));
    return hn::Add(hn::And(halves, hn::Set(tag, 0xFFFF)), hn::ShiftRight<16>(halves));
  }
};

/// The sums of a group against a strip: two vectors for each query.
template <typename Sum>
using Sums = std::array<Vector<Sum>, 2 * group_rows>;

template <typename Sum>
HWY_INLINE Vector<Sum> load_words(const Word* words) {
  return hn::BitCast(LaneTag<Sum>(), hn::Load(LaneTag<Word>(), words));
}

/// Left alone, GCC computes all of a step's integer products first, and then has too few registers
/// for the sums. This says that a sum is wanted here and now.
template <typename V>
HWY_INLINE V in_register(V sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  asm volatile("" : "+v"(sum.raw));
#endif
  return sum;
}

template <typename Terms, typename Sum = typename Terms::Sum>
HWY_INLINE void add_terms(Sums<Sum>& sums, const Word* group, const Word* strip,
                          std::int64_t steps) {
  const Word* const end = group + steps * group_rows;
  do {
    const auto left = load_words<Sum>(strip);
    const auto right = load_words<Sum>(strip + word_lanes);
#pragma GCC unroll 12
    for (int i = 0; i < group_rows; ++i) {
      const auto query = hn::BitCast(LaneTag<Sum>(), hn::Set(LaneTag<Word>(), group[i]));
      sums[2 * i] = in_register(Terms::add(sums[2 * i], query, left));
      sums[2 * i + 1] = in_register(Terms::add(sums[2 * i + 1], query, right));
    }
    group += group_rows;
    strip += strip_rows;
  } while (group != end);
}

template <typename Terms, typename Sum = typename Terms::Sum>
HWY_INLINE void score_group(Sums<Sum>& sums, const Word* group, const Word* strip,
                            std::int64_t depth) {
#pragma GCC unroll 24
  for (int i = 0; i < 2 * group_rows; ++i) sums[i] = load_words<Sum>(strip + i % 2 * word_lanes);
  strip += strip_rows;

  if constexpr (std::is_same_v<Terms, DifferingBits>) {
    for (std::int64_t done = 0; done < depth; done += Terms::steps_in_a_byte) {
      Sums<Sum> counts;
#pragma GCC unroll 24
      for (auto& count : counts) count = hn::Zero(LaneTag<Sum>());
      add_terms<Terms>(counts, group + done * group_rows, strip + done * strip_rows,
                       std::min(Terms::steps_in_a_byte, depth - done));
#pragma GCC unroll 24
      for (int i = 0; i < 2 * group_rows; ++i) sums[i] = hn::Add(sums[i], Terms::fold(counts[i]));
    }
  } else {
    add_terms<Terms>(sums, group, strip, depth);
  }
}

template <typename Sum>
match::Key key_of_sum(Sum sum) {
  if constexpr (std::is_same_v<Sum, float>) return match::key_of(sum);
  return static_cast<match::Key>(sum);
}

template <typename Sum>
Sum sum_of_key(match::Key key) {
  if constexpr (std::is_same_v<Sum, float>) return match::score_of(key);
  return static_cast<Sum>(key);
}

/// The seldom-taken branch: lists those of a group's scores that are under their query's bound.
/// Rows come in order, so one that only equals the bound has lost the tie.
template <typename Sum>
HWY_NOINLINE void list_better(const Sweep& sweep, std::int64_t query, std::int64_t row,
                              const Sum* scores, Sum* bounds) {
  const LaneTag<Sum> tag;
  for (int i = 0; i < 2 * group_rows; ++i, scores += word_lanes) {
    Sum& bound = bounds[i / 2];
    std::array<std::uint8_t, 8> mask{};
    hn::StoreMaskBits(tag, hn::Lt(hn::Load(tag, scores), hn::Set(tag, bound)), mask.data());
    for (unsigned lanes = mask[0] | mask[1] << 8U; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const std::int64_t index = row + i % 2 * word_lanes + lane;
      if (index >= sweep.last_row || scores[lane] >= bound) continue;
      const std::span heap(sweep.heaps + (query + i / 2) * sweep.k, sweep.k);
      replace_worst(heap, {key_of_sum(scores[lane]), static_cast<std::int32_t>(index)});
      bound = sum_of_key<Sum>(heap.front().key);
    }
  }
}

template <typename Terms>
void run_sweep(const Sweep& sweep) {
  using Sum = typename Terms::Sum;
  const LaneTag<Sum> tag;
  constexpr Sum highest = std::numeric_limits<Sum>::max();
  std::fill_n(sweep.heaps, sweep.queries * sweep.k, match::Neighbour{key_of_sum(highest)});
  // Nothing is under the bound of a query that only fills up the last group.
  std::array<Sum, sweep_queries> bounds;
  bounds.fill(std::numeric_limits<Sum>::lowest());
  std::fill_n(bounds.begin(), sweep.queries, highest);

  for (std::int64_t row = sweep.first_row; row < sweep.last_row; row += strip_rows) {
    const Word* strip = sweep.strips + row * (sweep.depth + 1);
    for (std::int64_t query = 0; query < sweep.queries; query += group_rows) {
      Sums<Sum> sums;
      score_group<Terms>(sums, sweep.groups + query * sweep.depth, strip, sweep.depth);

      auto better = hn::FirstN(tag, 0);
#pragma GCC unroll 12
      for (int i = 0; i < group_rows; ++i) {
        const auto lower = hn::Min(sums[2 * i], sums[2 * i + 1]);
        better = hn::Or(better, hn::Lt(lower, hn::Set(tag, bounds[query + i])));
      }
      if (HWY_LIKELY(hn::AllFalse(tag, better))) continue;

      HWY_ALIGN std::array<Sum, group_rows * strip_rows> scores;
#pragma GCC unroll 24
      for (int i = 0; i < 2 * group_rows; ++i) hn::Store(sums[i], tag, &scores[i * word_lanes]);
      list_better(sweep, query, row, scores.data(), &bounds[query]);
    }
  }
}

void choose_sweep(const match::Form& form, SweepKernel& kernel) {
  kernel = {group_rows, strip_rows};
  if (form.type == ElementType::u8) {
    kernel.run =
        form.score == match::Score::hamming ? run_sweep<DifferingBits> : run_sweep<PairProducts>;
  } else {
    kernel.run =
        form.score == match::Score::l2 ? run_sweep<FloatDifferences> : run_sweep<FloatProducts>;
  }
}

}  // namespace
}  // namespace runnel::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace runnel::detail::cpu {

HWY_EXPORT(choose_sweep);

SweepKernel sweep_kernel(const match::Form& form) {
  SweepKernel kernel;
  HWY_DYNAMIC_DISPATCH(choose_sweep)(form, kernel);
  return kernel;
}

}  // namespace runnel::detail::cpu
#endif
