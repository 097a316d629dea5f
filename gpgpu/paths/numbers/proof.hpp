// Solving a matrix in the narrowest type that is then proven to have held every distance.
#pragma once

#include <span>
#include <vector>

#include "core/placement.hpp"
#include "paths/numbers/numbers.hpp"

namespace runnel::detail::apsp {

/// Where the matrix of a tile method lives: on a device, on the host while it is streamed through
/// one, in the caller's own memory, or spread over ranks.
class MatrixHome {
 public:
  MatrixHome() = default;
  MatrixHome(const MatrixHome&) = delete;
  MatrixHome& operator=(const MatrixHome&) = delete;
  virtual ~MatrixHome() = default;

  /// The only types that it can hold; empty if it can hold any.
  [[nodiscard]] virtual std::vector<ElementType> types() const { return {}; }
  /// The row and column of each vertex; empty for the graph's own order.
  [[nodiscard]] virtual std::span<const std::int32_t> places() const { return {}; }

  /// Adds the memory that it needs to the demand, and places that.
  [[nodiscard]] virtual Placement place(Numbers& numbers, Demand demand) = 0;
  /// Leaves the reduced distances in matrix(), and adds its times to `run`. A second call is a
  /// retry in a wider type.
  virtual void solve(Numbers& numbers, const Placement& placement, RunRecord& run) = 0;
  /// All of the distances, or this process's share of them.
  [[nodiscard]] const StoredMatrix& matrix() const { return matrix_; }
  /// False asks for a retry in a wider type, even though the result is right.
  [[nodiscard]] virtual bool accepts_result() const { return true; }

  /// Called once the result is proven, before any of the answer is dealt.
  virtual void begin_answer(bool /*is_float64*/) {}
  /// Supplies the entries of a band of the whole matrix, or of the rows of it that fall to this
  /// process.
  virtual void deal(Numbers& numbers, Band band, const BandTaker& take);
  /// The totals of every process that has a share.
  [[nodiscard]] virtual Totals pooled(const Totals& own) { return own; }

 protected:
  StoredMatrix matrix_;
};

/// A narrow type is a bet. When the proof fails, the solve is repeated in a wider one, or TooWide
/// is thrown. Returns whether the distances need float64 to be stored.
[[nodiscard]] bool solve_and_prove(Numbers& numbers, MatrixHome& home, RunRecord& run);

}  // namespace runnel::detail::apsp
