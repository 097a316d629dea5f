// How two sets of descriptors become rows that a kernel can search, and what that costs in
// accuracy.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "match/descriptor_data.hpp"
#include "match/search_kernels.hpp"
#include "runnel/match.hpp"

namespace runnel::detail::match {

/// A row becomes (row - centre) × 2^exponent, or else its unit vector.
struct Encoding {
  Form form;
  std::vector<double> centre;  ///< Empty for none.
  int exponent = 0;
  bool normalised = false;

  [[nodiscard]] Rows encode(const Descriptors& set, std::int64_t first, std::int64_t count,
                            int threads) const;
  /// In f32: replaces a row by what is then rounded to float32.
  void transform(std::span<double> row) const;

  bool operator==(const Encoding&) const = default;
};

struct Plan {
  Metric metric = Metric::l2;
  Encoding encoding;
  /// Whether the order of the kernels' keys is final. If not, they only propose candidates, which
  /// the Judge ranks, until it can prove that no other row would rank among them.
  bool keys_decide = true;
  bool whole = false;  ///< Whether the Judge can work in integers.
  /// Whether a dot product's key is 0 only where that product is: nothing cancels or underflows.
  bool zero_is_exact = false;
  double train_length = 0;  ///< For dot products: no encoded train row is longer.
};

/// The type that could search these sets, the best first.
[[nodiscard]] std::vector<ElementType> types_for(const DescriptorOutline& queries,
                                                 const DescriptorOutline& train, Metric metric,
                                                 Precision precision);

/// Neither set is empty.
[[nodiscard]] Plan plan_search(const DescriptorOutline& queries, const DescriptorOutline& train,
                               Metric metric, Precision precision, ElementType type);

/// Moves the origin to a train set that lies far from it, so that fewer searches are repeated.
void centre_if_far(Plan& plan, const Descriptors& train);

}  // namespace runnel::detail::match
