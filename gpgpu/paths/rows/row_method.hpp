// The methods that hold no matrix find a block of rows at a time, with the sources side by side in
// the lanes of a vector or the threads of a GPU. They see the split graph, and reduced weights.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "graph/links.hpp"
#include "paths/bands/cap.hpp"
#include "paths/numbers/numbers.hpp"

namespace runnel::detail::apsp {

/// The columns that rows are to have.
struct RowShape {
  Vertices targets;                     ///< They may repeat.
  ElementType type = ElementType::i32;  ///< i32, f32 or f64.
  double reach = 0;                     ///< Longer distances are not wanted.
  std::int64_t sources = 0;             ///< How many will be asked for in all.
};

/// It is made, used and destroyed in a DeviceScope. Making it throws MemoryError.
class RowMaker {
 public:
  RowMaker() = default;
  RowMaker(const RowMaker&) = delete;
  RowMaker& operator=(const RowMaker&) = delete;
  virtual ~RowMaker() = default;

  /// How many rows to ask for at once. The host takes any number.
  [[nodiscard]] virtual std::int64_t block_rows() const = 0;
  virtual void fill(const StoredMatrix& to, std::span<const std::int32_t> sources) = 0;
  /// Adds up the distances up to `limit` without storing them, if it can. That from each source to
  /// its `own` target is left out.
  virtual std::optional<Totals> total(std::span<const std::int32_t> /*sources*/,
                                      std::span<const std::int32_t> /*own*/, double /*limit*/) {
    return std::nullopt;
  }
  /// Where it adds in a narrower type than that of its rows.
  [[nodiscard]] virtual bool adds_in_u16() const { return false; }
};

struct RowMethod {
  Method method = Method::sparse;
  Device* device = nullptr;
  double bound = 0;  ///< No reduced distance is greater.
  std::function<std::unique_ptr<RowMaker>(const RowShape&)> make;
  /// The reduced distance of each pair. It is empty unless there is a quicker way than by rows.
  std::function<std::vector<double>(std::span<const VertexPair>)> pair_lengths;
};

/// Weights are cut off here, so that no sum overflows float64. A distance that reaches it is
/// refused.
[[nodiscard]] inline double heaviest_weight(std::int64_t vertices) {
  return cap<double> / (2 * static_cast<double>(vertices) + 2);
}

template <typename T>
[[nodiscard]] T capped(double length) {
  return static_cast<T>(std::min<double>(length, cap<T>)) + T{0};
}

/// A block of rows on the host: enough to keep the threads busy, and to be worth handing over.
[[nodiscard]] inline std::int64_t host_block_rows(std::int64_t columns, std::int64_t lanes,
                                                  int threads) {
  const std::int64_t width = std::max<std::int64_t>(columns, 16);
  const std::int64_t wanted =
      round_up(std::max((1 << 22) / width, 2 * lanes * threads), lanes * threads);
  return std::min(wanted, std::max<std::int64_t>((1 << 27) / width / lanes, 1) * lanes);
}

/// The most sources, in steps of 32, for which a device has room if each takes so many bytes in
/// all, and so many in its largest buffer. `fixed_bytes` are needed besides. Throws MemoryError.
[[nodiscard]] std::int64_t device_lanes(Engine& engine, Device& device, double bytes_a_lane,
                                        double largest_a_lane, double fixed_bytes,
                                        double largest_fixed);

}  // namespace runnel::detail::apsp
