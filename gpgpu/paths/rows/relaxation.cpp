#include "paths/rows/relaxation.hpp"

#include "core/host_memory.hpp"
#include "paths/rows/lanes.hpp"
#include "paths/rows/workers.hpp"
#include "paths/search/searcher.hpp"

namespace runnel::detail::apsp {
namespace {

/// Adds in T, and writes rows of Stored. Each thread has a block of sources to itself.
template <typename T, typename Stored>
class HostRelaxation final : public RowMaker {
 public:
  HostRelaxation(Numbers& numbers, const search::Network& entering, const RowShape& shape)
      : monitor_(numbers.job().monitor),
        entering_(entering),
        targets_(shape.targets),
        workers_(numbers.engine().threads(), std::int64_t{entering.node_count()} * relax_bytes) {
    const double heaviest = heaviest_weight(entering.node_count());
    arcs_.reserve(entering.heads.size());
    for (std::size_t arc = 0; arc < entering.heads.size(); ++arc) {
      arcs_.push_back({entering.heads[arc], capped<T>(std::min(entering.weights[arc], heaviest))});
    }
  }

  [[nodiscard]] std::int64_t block_rows() const override {
    return host_block_rows(std::ssize(targets_), lanes, workers_.size());
  }
  [[nodiscard]] bool adds_in_u16() const override { return sizeof(T) == 2; }

  void fill(const StoredMatrix& to, std::span<const std::int32_t> sources) override {
    workers_.run(std::ssize(sources), lanes, [&](Run some, std::byte* memory) {
      T* const distances = reinterpret_cast<T*>(memory);
      std::fill_n(distances, entering_.node_count() * lanes, cap<T>);
      Vertices changed_in(entering_.node_count(), -1);
      for (std::int64_t lane = 0; lane < some.count; ++lane) {
        distances[sources[some.first + lane] * lanes + lane] = 0;
        changed_in[sources[some.first + lane]] = 0;
      }
      for (std::int32_t round = 1;
           kernels_.relax({entering_.first_arc, arcs_.data(), distances, changed_in.data()}, round);
           ++round) {
        throw_if_stopped(monitor_);
      }
      for (const Run columns : split(std::ssize(targets_), {{0, 128}})) {
        for (std::int64_t lane = 0; lane < some.count; ++lane) {
          Stored* const row = to.row<Stored>(some.first + lane);
          for (std::int64_t j = columns.first; j < columns.first + columns.count; ++j) {
            const T distance = distances[targets_[j] * lanes + lane];
            row[j] = distance < cap<T> ? distance : cap<Stored>;
          }
        }
      }
    });
  }

 private:
  static constexpr std::int64_t lanes = relax_bytes / sizeof(T);

  const Monitor& monitor_;
  const search::Network& entering_;
  Vertices targets_;
  std::vector<LaneArc<T>> arcs_;
  LaneKernels<T> kernels_ = lane_kernels<T>();
  Workers workers_;
};

}  // namespace

RowMethod relaxation_method(Numbers& numbers, Device& device) {
  require_host_memory("relaxing the graph's edges", 2 * search::bytes_to_search(numbers.graph()));
  const auto entering =
      std::make_shared<const search::Network>(numbers, search::NetworkOptions{.backward = true});
  const auto make = [&numbers, &device,
                     entering](const RowShape& shape) -> std::unique_ptr<RowMaker> {
    if (!device.capabilities().is_host) return relax_on_device(numbers, device, *entering, shape);
    if (fits_u16(shape))
      return std::make_unique<HostRelaxation<std::uint16_t, std::int32_t>>(numbers, *entering,
                                                                           shape);
    return visit_type(shape.type, [&]<typename T>(T) -> std::unique_ptr<RowMaker> {
      return std::make_unique<HostRelaxation<T, T>>(numbers, *entering, shape);
    });
  };
  return {Method::bellman_ford, &device,
          search::tight_length_bound(*entering, numbers.job().monitor), make};
}

}  // namespace runnel::detail::apsp
