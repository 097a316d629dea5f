#include "measure/problems/match_inputs.hpp"

#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "generate/random.hpp"

namespace runnel::detail::measure {
namespace {

enum class Role { queries, train };

double signed_unit(std::uint64_t bits) {
  return 2 * unit_from_bits(bits) - 1;
}

/// From 2^-reach to 2^reach.
double power_of_two(std::uint64_t bits, int reach) {
  return std::ldexp(1.0, static_cast<int>(scale_bits(bits, 2 * reach + 1)) - reach);
}

class RandomSet {
 public:
  RandomSet(const MatchShape& shape, Role role, std::uint64_t seed)
      : shape_(shape),
        is_train_(role == Role::train),
        count_(is_train_ ? shape.train : shape.queries),
        shared_(seed),
        own_(mix_bits(seed) + (is_train_ ? 1 : 2)) {}

  [[nodiscard]] Descriptors descriptors() const {
    return shape_.spectrum >= Spectrum::bytes ? stored_as<std::uint8_t>(1)
                                              : stored_as<float>(shape_.scale);
  }

 private:
  template <typename T>
  [[nodiscard]] Descriptors stored_as(double scale) const {
    std::vector<T> values;
    values.reserve(count_ * shape_.dimension);
    std::vector<double> row(shape_.dimension);
    for (std::int64_t i = 0; i < count_; ++i) {
      for (std::int64_t j = 0; j < shape_.dimension; ++j) row[j] = value(i, j);
      const double factor = scale * row_factor(i, row);
      for (const double element : row) values.push_back(static_cast<T>(element * factor));
    }
    return {count_, shape_.dimension, std::move(values)};
  }

  [[nodiscard]] std::uint64_t row_bits(std::int64_t row) const { return own_.at(-1 - row); }

  [[nodiscard]] double value(std::int64_t row, std::int64_t column) const {
    constexpr std::int64_t distinct_rows = 11;
    const std::uint64_t bits = own_.at(row * shape_.dimension + column);
    const auto whole_below = [&](int end) { return static_cast<double>(scale_bits(bits, end)); };
    switch (shape_.spectrum) {
      case Spectrum::fractions:
      case Spectrum::mixed_rows:
      case Spectrum::outlier: break;
      case Spectrum::fixed_sum: return 1 - unit_from_bits(bits);
      case Spectrum::opposed: return (is_train_ ? -1 : 1) * (1 - unit_from_bits(bits));
      case Spectrum::duplicates:
        return signed_unit(
            shared_.at(scale_bits(row_bits(row), distinct_rows) * shape_.dimension + column));
      case Spectrum::near_ties: return near_tie_value(row, column, signed_unit(bits));
      case Spectrum::mixed_columns: {
        const double factor = power_of_two(shared_.at(column), 14);
        return signed_unit(bits) * (is_train_ ? factor : 1 / factor);
      }
      case Spectrum::bytes: return whole_below(256);
      case Spectrum::few_bytes: return whole_below(3);
      case Spectrum::extreme_bytes: return whole_below(3) + (is_train_ || row % 2 == 0 ? 253 : 0);
    }
    return signed_unit(bits);
  }

  /// The centre's values are 64ths from a half to 1 in size, where float16 has steps of 2⁻¹¹.
  [[nodiscard]] double near_tie_value(std::int64_t row, std::int64_t column, double noise) const {
    const std::uint64_t bits = shared_.at(column);
    const double centre = static_cast<double>(33 + scale_bits(bits, 31)) / (bits % 2 ? 64 : -64);
    if (is_train_) return row % 3 == 0 ? noise : centre + noise * 0x1p-13;
    return (row / near_tie_tile % 2 == 1 ? centre : -centre) + noise / 4;
  }

  [[nodiscard]] double row_factor(std::int64_t row, std::span<const double> values) const {
    if (shape_.spectrum == Spectrum::fixed_sum) {
      return std::sqrt(values.size()) / std::accumulate(values.begin(), values.end(), 0.0);
    }
    if (shape_.spectrum == Spectrum::mixed_rows) return power_of_two(row_bits(row), 12);
    return shape_.spectrum == Spectrum::outlier && row == count_ / 2 ? 0x1p30 : 1;
  }

  MatchShape shape_;
  bool is_train_;
  std::int64_t count_;
  RandomSequence shared_;  ///< The same for both sets.
  RandomSequence own_;
};

}  // namespace

MatchInput random_descriptors(const MatchShape& shape, std::uint64_t seed) {
  return {RandomSet(shape, Role::queries, seed).descriptors(),
          RandomSet(shape, Role::train, seed).descriptors()};
}

}  // namespace runnel::detail::measure
