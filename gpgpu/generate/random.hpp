// Random numbers that are the same on every platform, which the standard distributions are not.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "generate/generate.hpp"

namespace runnel::detail {

/// The output function of SplitMix64: each bit of the result depends on every bit given.
[[nodiscard]] constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

/// Scales 64 random bits to a number from 0 up to `count`.
[[nodiscard]] constexpr std::int64_t scale_bits(std::uint64_t bits, std::int64_t count) {
  return static_cast<std::int64_t>((static_cast<__uint128_t>(bits) * count) >> 64U);
}

/// From 0 up to 1, in steps that a float32 holds exactly.
[[nodiscard]] constexpr double unit_from_bits(std::uint64_t bits) {
  return static_cast<double>(static_cast<std::int32_t>(bits >> 40U)) * 0x1p-24;
}

/// SplitMix64: a sequence that can be walked, or entered at any place.
class RandomSequence {
 public:
  explicit constexpr RandomSequence(std::uint64_t seed) : start_(mix_bits(seed + step)) {}

  [[nodiscard]] constexpr std::uint64_t at(std::uint64_t place) const {
    return mix_bits(start_ + place * step);
  }

  constexpr std::uint64_t next() { return at(place_++); }
  constexpr std::int64_t below(std::int64_t count) { return scale_bits(next(), count); }
  constexpr double unit() { return unit_from_bits(next()); }

 private:
  static constexpr std::uint64_t step = 0x9E3779B97F4A7C15U;
  std::uint64_t start_;
  std::uint64_t place_ = 0;
};

/// A WeightRange that has been checked, with its ends drawn in to values of its kind.
class WeightScale {
 public:
  /// Throws InputError if the range holds no such value.
  explicit WeightScale(const WeightRange& range);

  [[nodiscard]] double from_bits(std::uint64_t bits) const {
    return fractional_ ? from_share(unit_from_bits(bits))
                       : min_ + static_cast<double>(scale_bits(bits, whole_count_));
  }

  /// The weight that lies this share of the way, from 0 to 1, through the range.
  [[nodiscard]] double from_share(double share) const {
    const double offset = share * (max_ - min_);
    if (fractional_) return std::min<double>(static_cast<float>(min_ + offset), max_);
    return min_ + static_cast<double>(static_cast<std::int64_t>(offset));
  }

  [[nodiscard]] bool needs_float64() const {
    return !fractional_ && std::max(-min_, max_) > 0x1p24;
  }

 private:
  bool fractional_;
  double min_ = 0;
  double max_ = 0;
  std::int64_t whole_count_ = 0;
};

// The sizes of what is generated.

/// Throws InputError unless the count is from `least` to the most that an int32 holds.
void check_count(std::string_view what, std::int64_t count, std::int64_t least = 0);

/// Throws unless the host has room to build a graph of this many vertices and arcs.
void check_graph_size(std::int64_t vertices, std::int64_t arcs_per_vertex);

/// The least side of a square with this many places.
[[nodiscard]] std::int64_t lattice_side(std::int64_t places);

/// Some weights of a range, by which to judge the size of a file.
[[nodiscard]] std::vector<double> sample_weights(const WeightRange& values, std::uint64_t seed);

}  // namespace runnel::detail
