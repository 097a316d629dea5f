#include "match/judge.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "match/proof.hpp"

namespace runnel::detail::match {
namespace {

__extension__ using UnsignedWide = unsigned __int128;

/// Long doubles have the range for the square of any double.
long double length_of(std::span<const double> row) {
  long double squares = 0;
  for (const long double value : row) squares += value * value;
  return std::sqrt(squares);
}

/// As half the squared distance between the unit vectors, which does not cancel near 0.
long double cosine_distance(std::span<const double> a, std::span<const double> b) {
  const long double a_length = length_of(a);
  const long double b_length = length_of(b);
  long double dot = 0;
  long double squares = 0;
  for (std::size_t j = 0; j < a.size(); ++j) {
    const long double difference = a[j] * b_length - b[j] * a_length;
    squares += difference * difference;
    dot += static_cast<long double>(a[j]) * b[j];
  }
  if (dot == 0) return 1;
  return squares / (2 * a_length * a_length * b_length * b_length);
}

/// The digits of a × a × b in base 2⁶⁴, the highest first, so that they compare as the number does.
std::array<std::uint64_t, 6> square_times(UnsignedWide a, UnsignedWide b) {
  std::array<std::uint64_t, 6> product{0, 0, 0, 0, 0, 1};
  for (const UnsignedWide factor : {a, a, b}) {
    std::array<std::uint64_t, 6> sum{};
    for (int shift = 0; shift < 2; ++shift) {
      const auto digit = static_cast<std::uint64_t>(factor >> (64 * shift));
      UnsignedWide carry = 0;
      for (int place = 5 - shift; place >= 0; --place) {
        carry += UnsignedWide{product.at(place + shift)} * digit + sum.at(place);
        sum.at(place) = static_cast<std::uint64_t>(carry);
        carry >>= 64;
      }
    }
    product = sum;
  }
  return product;
}

}  // namespace

Judge::Judge(const Plan& plan, const Descriptors& queries, const Descriptors& train)
    : plan_(plan),
      queries_(queries),
      train_(train),
      query_(queries.dimension()),
      row_(train.dimension()) {}

bool Judge::settle(std::int64_t query, std::span<const Neighbour> list,
                   std::span<std::int64_t> indices, std::span<double> scores) {
  candidates_.clear();
  if (plan_.encoding.form.type == ElementType::u8) {
    for (const auto [key, index] : list) candidates_.push_back({index, 1.0L * key});
  } else {
    queries_.read_row(query, query_);
    for (const Neighbour& neighbour : list) candidates_.push_back(measure(neighbour.index));
    std::ranges::sort(candidates_, [&](const auto& a, const auto& b) { return is_better(a, b); });
  }
  if (!plan_.keys_decide && std::ssize(list) < train_.count() &&
      !beats_all_from(candidates_[indices.size() - 1], list.back().key)) {
    return false;
  }

  long double cost = candidates_.front().cost;
  for (std::size_t place = 0; place < indices.size(); ++place) {
    // Rounding may not undo the exact order, nor part an exact tie.
    if (place > 0 && !ties(candidates_[place - 1], candidates_[place])) {
      cost = std::max(cost, candidates_[place].cost);
    }
    indices[place] = candidates_[place].index;
    scores[place] = reported(cost);
  }
  return true;
}

Judge::Candidate Judge::measure(std::int32_t index) {
  train_.read_row(index, row_);
  Candidate candidate{index};
  if (plan_.whole) measure_exactly(candidate);
  if (plan_.metric == Metric::cosine) {
    candidate.cost = cosine_distance(query_, row_);
  } else if (plan_.whole) {
    candidate.cost = static_cast<long double>(candidate.exact_cost);
  } else {
    for (std::size_t j = 0; j < row_.size(); ++j) {
      const long double q = query_[j];
      candidate.cost += plan_.metric == Metric::l2 ? (q - row_[j]) * (q - row_[j]) : -q * row_[j];
    }
  }
  return candidate;
}

void Judge::measure_exactly(Candidate& candidate) const {
  Wide squares = 0;
  for (std::size_t j = 0; j < row_.size(); ++j) {
    const auto q = static_cast<std::int64_t>(query_[j]);
    const auto t = static_cast<std::int64_t>(row_[j]);
    candidate.exact_cost += plan_.metric == Metric::l2 ? Wide{q - t} * (q - t) : Wide{-q} * t;
    squares += Wide{t} * t;
  }
  candidate.squares = std::max<Wide>(squares, 1);
}

bool Judge::is_better(const Candidate& a, const Candidate& b) const {
  if (!plan_.whole) return std::tie(a.cost, a.index) < std::tie(b.cost, b.index);
  const bool negative = a.exact_cost < 0;
  if (plan_.metric != Metric::cosine || negative != (b.exact_cost < 0)) {
    return std::tie(a.exact_cost, a.index) < std::tie(b.exact_cost, b.index);
  }
  // Each cost is to be divided by a length. Squaring both sides and multiplying out avoids the
  // root.
  const auto a_size = square_times(negative ? -a.exact_cost : a.exact_cost, b.squares);
  const auto b_size = square_times(negative ? -b.exact_cost : b.exact_cost, a.squares);
  if (a_size == b_size) return a.index < b.index;
  return (a_size > b_size) == negative;
}

/// Of whole cosines, the only costs that can be equal and yet be rounded apart. `a` is no worse.
bool Judge::ties(Candidate a, const Candidate& b) const {
  a.index = b.index;
  return plan_.whole && plan_.metric == Metric::cosine && !is_better(a, b);
}

bool Judge::beats_all_from(const Candidate& candidate, Key key) const {
  std::vector<double> encoded = query_;
  plan_.encoding.transform(encoded);
  if (plan_.metric != Metric::l2 && length_of(query_) == 0) return true;
  return Proof(plan_).beats_all_from(std::ldexp(candidate.cost, 2 * plan_.encoding.exponent),
                                     length_of(encoded), key);
}

double Judge::reported(long double cost) const {
  if (plan_.metric == Metric::l2) return static_cast<double>(std::sqrt(cost));
  return static_cast<double>(plan_.metric == Metric::dot ? 0 - cost : cost);
}

}  // namespace runnel::detail::match
