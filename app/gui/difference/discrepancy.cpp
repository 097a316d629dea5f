#include "gui/difference/discrepancy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/matrix_source.hpp"
#include "core/progress.hpp"
#include "graph/graph_data.hpp"
#include "gui/widgets/wording.hpp"

namespace runnel::gui {
namespace {

void keep_largest(std::optional<Mismatch>& largest, Cell cell, double size) {
  if (!largest || size > largest->size) largest = Mismatch{cell, size};
}

void add_mismatch(Discrepancy& found, Cell cell, double a, double b) {
  ++found.differing;
  if (std::isfinite(a) && std::isfinite(b)) {
    const double size = std::abs(a - b);
    keep_largest(found.largest_absolute, cell, size);
    keep_largest(found.largest_relative, cell, size / std::max(std::abs(a), std::abs(b)));
  } else if (found.one_sided++ == 0) {
    found.first_one_sided = cell;
  }
}

class ThirdsSource final : public detail::MatrixSource {
 public:
  explicit ThirdsSource(Matrix weights)
      : MatrixSource(weights.rows(), weights.columns(), true), weights_(std::move(weights)) {}

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    weights_.source()->read(row, first_column, values);
    for (double& value : values) value /= 3;
  }

 private:
  Matrix weights_;
};

}  // namespace

Discrepancy find_discrepancy(const Matrix& a, const Matrix& b, const Monitor& monitor) {
  if (a.rows() != b.rows() || a.columns() != b.columns()) {
    throw InputError("results of different sizes cannot be compared");
  }
  Discrepancy found{.entries = a.rows() * a.columns()};
  std::vector<double> row_a(a.columns());
  std::vector<double> row_b(a.columns());
  for (std::int64_t row = 0; row < a.rows(); ++row) {
    detail::report_progress(monitor, "comparing", static_cast<double>(row) / a.rows());
    a.read_row(row, row_a);
    b.read_row(row, row_b);
    for (std::int64_t j = 0; j < std::ssize(row_a); ++j) {
      if (row_a[j] != row_b[j]) add_mismatch(found, {row, j}, row_a[j], row_b[j]);
    }
  }
  return found;
}

std::string headline(const Discrepancy& discrepancy) {
  const std::int64_t entries = discrepancy.entries;
  if (discrepancy.differing == 0) {
    if (entries <= 1)
      return entries == 0 ? "Both results are empty" : "Identical in their one entry";
    return fmt::format("Identical in every one of {} entries", grouped(entries));
  }
  return fmt::format("{} of {} {} ({})", grouped(discrepancy.differing),
                     counted(entries, "entry", "entries"),
                     discrepancy.differing == 1 ? "differs" : "differ",
                     percentage(static_cast<double>(discrepancy.differing) / entries));
}

Graph in_thirds(const Graph& graph) {
  const detail::GraphData& data = graph.data();
  const GraphOptions options{.directed = data.directed, .terminals = data.terminals};
  if (data.matrix) return Graph(Matrix(std::make_shared<ThirdsSource>(*data.matrix)), options);
  std::vector<Edge> arcs = data.arcs;
  for (Edge& arc : arcs) arc.weight /= 3;
  return {data.vertex_count, std::move(arcs), options};
}

}  // namespace runnel::gui
