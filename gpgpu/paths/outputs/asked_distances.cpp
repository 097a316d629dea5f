#include "paths/outputs/asked_distances.hpp"

#include <memory>
#include <utility>
#include <vector>

#include "core/matrix_source.hpp"
#include "graph/terminals.hpp"
#include "graph/value_range.hpp"

namespace runnel::detail::apsp {
namespace {

/// The rows or the columns: which vertex each is, and where it lies in the solved matrix.
struct AskedSide {
  std::vector<std::int32_t> vertices;
  std::vector<std::int32_t> places;
};

class AskedSource final : public MatrixSource {
 public:
  AskedSource(Matrix solved, AskedSide from, AskedSide to, double farthest)
      : MatrixSource(std::ssize(from.places), std::ssize(to.places), solved.is_float64()),
        solved_(std::move(solved)),
        from_(std::move(from)),
        to_(std::move(to)),
        farthest_(farthest) {}

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    const MatrixSource& solved = *solved_.source();
    const std::int32_t* places = to_.places.data() + first_column;
    // An entry read alone costs as much as this many in a run.
    constexpr std::int64_t lone_cost = 32;
    if (std::ssize(values) * lone_cost < solved.columns()) {
      for (std::size_t j = 0; j < values.size(); ++j) {
        solved.read(from_.places[row], places[j], values.subspan(j, 1));
      }
    } else {
      const auto whole_row = std::make_unique_for_overwrite<double[]>(solved.columns());
      solved.read(from_.places[row], 0,
                  {whole_row.get(), static_cast<std::size_t>(solved.columns())});
      for (std::size_t j = 0; j < values.size(); ++j) values[j] = whole_row[places[j]];
    }
    // A terminal's column is its sink's, which is a round trip away from it.
    const std::int32_t* vertices = to_.vertices.data() + first_column;
    const std::int32_t own = from_.vertices[row];
    const double farthest = farthest_;
    for (std::size_t j = 0; j < values.size(); ++j) {
      const double distance = values[j] > farthest ? infinity : values[j];
      values[j] = vertices[j] == own ? 0 : distance;
    }
  }

 private:
  Matrix solved_;
  AskedSide from_;
  AskedSide to_;
  double farthest_;
};

}  // namespace

Matrix asked_distances(const Matrix& solved, const Graph& graph,
                       std::span<const std::int32_t> places, const PathOptions& paths) {
  if (places.empty() && graph.terminals().empty() && !paths.sources && !paths.targets &&
      !paths.max_distance) {
    return solved;
  }
  const auto side_of = [&](const std::optional<std::vector<std::int64_t>>& asked, bool arriving) {
    AskedSide side;
    for (std::int64_t i = 0; i < (asked ? std::ssize(*asked) : graph.vertex_count()); ++i) {
      const std::int64_t vertex = asked ? (*asked)[i] : i;
      const std::int64_t split = arriving ? arrival_of(graph, vertex) : vertex;
      side.vertices.push_back(static_cast<std::int32_t>(vertex));
      side.places.push_back(places.empty() ? static_cast<std::int32_t>(split) : places[split]);
    }
    return side;
  };
  return Matrix(std::make_shared<AskedSource>(solved, side_of(paths.sources, false),
                                              side_of(paths.targets, true),
                                              paths.max_distance.value_or(infinity)));
}

}  // namespace runnel::detail::apsp
