#pragma once

#include <functional>

#include "mpi/layout.hpp"
#include "mpi/rounds.hpp"
#include "paths/tiles/resident.hpp"

namespace runnel::mpi {

/// The totals of all ranks together.
[[nodiscard]] detail::apsp::Totals pool(Cluster& cluster, const detail::apsp::Totals& own);

/// The ranks as the home of the matrix. Each holds a share, and is dealt some whole rows of the
/// result. They pool all that the proof rests on, so they all take the same steps.
class SharedMatrix final : public detail::apsp::ResidentMatrix {
 public:
  /// Every rank calls `on_solved` before any is dealt a row of the answer.
  SharedMatrix(Cluster& cluster, const Layout& layout,
               std::function<void(bool is_float64)> on_solved)
      : ResidentMatrix({.may_stream = false, .may_use_symmetry = false}),
        cluster_(cluster),
        layout_(layout),
        on_solved_(std::move(on_solved)) {}

  [[nodiscard]] const Effort& effort() const { return effort_; }

 private:
  using Numbers = detail::apsp::Numbers;
  using StoredMatrix = detail::apsp::StoredMatrix;

  detail::Placement place(Numbers& numbers, detail::Demand demand) override;
  StoredMatrix filled(Numbers& numbers, detail::Device& home, ElementType type) override;
  double close(Numbers& numbers, const StoredMatrix& matrix, detail::apsp::TileKernels& kernels,
               detail::apsp::Symmetry symmetry) override;
  void begin_answer(bool is_float64) override { on_solved_(is_float64); }
  void deal(Numbers& numbers, detail::apsp::Band band,
            const detail::apsp::BandTaker& take) override;
  detail::apsp::Totals pooled(const detail::apsp::Totals& own) override {
    return pool(cluster_, own);
  }

  Cluster& cluster_;
  const Layout& layout_;
  std::function<void(bool)> on_solved_;
  Effort effort_;
};

}  // namespace runnel::mpi
