// The usual home of a matrix: the device that solves it, where it is filled and then read.
#pragma once

#include <optional>

#include "paths/numbers/proof.hpp"
#include "paths/tiles/schedule.hpp"
#include "paths/tiles/sparse_plan.hpp"

namespace runnel::detail::apsp {

/// The host holds the matrix only for a device that runs no passes, or has no room for it.
class ResidentMatrix : public MatrixHome {
 public:
  struct Options {
    std::shared_ptr<const SparsePlan> plan;  ///< Null for the dense method.
    std::optional<double> cpu_seconds;       ///< See Demand. By default, the dense method's.
    double kept_entries = 0;                 ///< Of the answer, that the host is to hold at once.
    bool may_stream = true;
    bool may_use_symmetry = true;
  };

  explicit ResidentMatrix(Options options) : options_(std::move(options)) {}

  [[nodiscard]] std::span<const std::int32_t> places() const override {
    return options_.plan ? options_.plan->places() : std::span<const std::int32_t>();
  }
  [[nodiscard]] Placement place(Numbers& numbers, Demand demand) override;
  void solve(Numbers& numbers, const Placement& placement, RunRecord& run) override;

 protected:
  /// The reduced weights, on `home`.
  [[nodiscard]] virtual StoredMatrix filled(Numbers& numbers, Device& home, ElementType type);
  /// Turns weights into distances on their device, which is current. Returns the seconds it took.
  virtual double close(Numbers& numbers, const StoredMatrix& matrix, TileKernels& kernels,
                       Symmetry symmetry);

 private:
  Options options_;
};

/// The ways on for a matrix that the host has no room for.
[[nodiscard]] Alternatives alternatives_past_host();

}  // namespace runnel::detail::apsp
