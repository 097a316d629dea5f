#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <span>
#include <utility>

#include "core/matrix_source.hpp"
#include "core/parallel.hpp"
#include "graph/graph_data.hpp"
#include "io/bytes/numbers.hpp"
#include "io/graphs/readers.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::io {
namespace {

/// Checks every entry. True if there is a zero off the diagonal and no infinity there.
bool survey(const InputFile& file, const Matrix& matrix, int threads, const Monitor& monitor) {
  if (matrix.columns() == 0) return false;
  std::atomic<bool> has_zero = false;
  std::atomic<bool> has_infinity = false;
  const auto survey_rows = [&](std::int64_t first, std::int64_t last) {
    throw_if_stopped(monitor);
    std::vector<double> values(matrix.columns());
    for (std::int64_t row = first; row < last; ++row) {
      matrix.read_row(row, values);
      const auto bad = std::ranges::find_if_not(values, [](double x) { return x > -infinity; });
      if (bad != values.end()) {
        file.fail(fmt::format("the entry at [{}, {}] is {}", row, bad - values.begin(), *bad));
      }
      if (has_infinity) continue;
      if (row < matrix.columns()) values[row] = 1;
      if (std::ranges::find(values, infinity) != values.end()) has_infinity = true;
      if (has_zero) continue;
      if (std::ranges::find(values, 0.0) != values.end()) has_zero = true;
    }
  };
  parallel_for(threads, matrix.rows(), rows_per_task(matrix.columns()), survey_rows);
  return has_zero && !has_infinity;
}

GraphOptions settle_options(Findings& findings, const ReadOptions& options) {
  const bool file_undirected = findings.direction == Direction::undirected;
  const bool file_silent = findings.direction == Direction::automatic;
  const bool directed = !file_undirected && options.direction != Direction::undirected;
  if (file_undirected || (directed && !file_silent)) {
    findings.record.direction_reason = "as the file says";
  } else {
    findings.record.direction_reason =
        options.direction == Direction::automatic ? "by default" : "as asked";
  }
  if (options.unweighted) findings.record.weighted = false;
  findings.record.duplicates = options.duplicates;
  return {.directed = directed,
          .duplicates = options.duplicates,
          .labels = std::move(findings.labels),
          .first_label = findings.first_label,
          .terminals = std::move(findings.terminals)};
}

void drop_columns_of_text(Findings& findings, std::size_t rows) {
  std::vector<LinkColumn>& back = findings.kept_back;
  for (auto i = std::ssize(findings.kept) - 1; i >= 0; --i) {
    if (findings.kept[i].values.size() == rows && (back.empty() || back[i].values.size() == rows))
      continue;
    findings.kept.erase(findings.kept.begin() + i);
    if (!back.empty()) back.erase(back.begin() + i);
  }
}

/// For an undirected graph whose file has other numbers for the way back.
void take_lighter_ways(std::span<Edge> edges, Findings& findings) {
  if (findings.weights_back.empty()) return;
  for (const std::size_t place : findings.undirected_edges) {
    edges[place].weight = std::min(edges[place].weight, findings.weights_back[place]);
    for (std::size_t i = 0; i < findings.kept.size(); ++i) {
      double& value = findings.kept[i].values[place];
      value = std::fmin(value, findings.kept_back[i].values[place]);
    }
  }
  findings.weights_back.clear();
}

/// The edges in order, each two-way one followed by its way back.
LinkTable list_links(std::span<const Edge> edges, const Findings& findings, bool directed) {
  LinkTable table;
  for (const LinkColumn& column : findings.kept) table.columns.push_back({.name = column.name});
  const auto add = [&](const Edge& link, const std::vector<LinkColumn>& columns,
                       std::size_t place) {
    if (link.weight == infinity) return;
    table.links.push_back(link);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      LinkColumn& column = table.columns[i];
      column.values.push_back(columns[i].values[place]);
      if (std::isnan(column.values.back()) && column.first_gap.empty())
        column.first_gap = columns[i].first_gap;
    }
  };
  std::span<const std::size_t> two_way = findings.undirected_edges;
  for (std::size_t place = 0; place < edges.size(); ++place) {
    const auto [source, target, weight] = edges[place];
    add(edges[place], findings.kept, place);
    const bool is_two_way = !two_way.empty() && two_way.front() == place;
    if (is_two_way) two_way = two_way.subspan(1);
    if (is_two_way && !findings.weights_back.empty()) {
      add({target, source, findings.weights_back[place]}, findings.kept_back, place);
    } else if ((is_two_way || !directed) && source != target) {
      add({target, source, weight}, findings.kept, place);
    }
  }
  return table;
}

}  // namespace

GraphFile assemble(const InputFile& file, std::int64_t vertex_count, std::vector<Edge> edges,
                   Findings findings, const ReadOptions& options) {
  throw_if_stopped(options.monitor);
  if (options.unweighted) {
    for (Edge& edge : edges) edge.weight = edge.weight == infinity ? infinity : 1;
  }
  const std::vector<std::size_t>& undirected = findings.undirected_edges;
  if (!edges.empty() && undirected.size() == edges.size() && findings.weights_back.empty()) {
    findings.direction = Direction::undirected;
  }
  GraphOptions settled = settle_options(findings, options);
  const std::int64_t edge_count = std::ssize(edges);
  drop_columns_of_text(findings, edges.size());
  if (!settled.directed) take_lighter_ways(edges, findings);
  const bool keeps_links = options.keep_links || !findings.kept.empty();
  LinkTable links = keeps_links ? list_links(edges, findings, settled.directed) : LinkTable();
  if (settled.directed && !undirected.empty()) {
    edges = keeps_links ? links.links : list_links(edges, findings, true).links;
  }
  try {
    return {.graph = counted_as(edge_count, vertex_count, std::move(edges), std::move(settled)),
            .record = std::move(findings.record),
            .links = std::move(links)};
  } catch (const InputError& error) {
    file.fail(error.what(), error.remedies());
  }
}

GraphFile assemble(const InputFile& file, Matrix weights, Findings findings,
                   const ReadOptions& options) {
  if (weights.rows() != weights.columns()) {
    file.fail(fmt::format("a graph's matrix is square, but this is {} x {}", weights.rows(),
                          weights.columns()));
  }
  if (options.zero == Zero::automatic && survey(file, weights, options.threads, options.monitor)) {
    file.fail("the matrix has zeros off its diagonal, which could be edges or their absence",
              {{"zero", "edge"}, {"zero", "none"}});
  }
  if (options.zero == Zero::none || options.unweighted) {
    const double zero = options.zero == Zero::none ? infinity : 0;
    const auto reinterpret = [zero, unweighted = options.unweighted](std::span<double> values) {
      for (double& value : values) {
        if (value == 0) value = zero;
        if (unweighted && std::abs(value) < infinity) value = 1;
      }
    };
    weights = changed_matrix(weights, weights.is_float64() && !options.unweighted, reinterpret);
  }
  GraphOptions settled = settle_options(findings, options);
  // The two halves of a matrix that its file calls symmetric were listed once.
  if (findings.direction == Direction::undirected) settled.duplicates = Duplicates::min;
  try {
    return {Graph(std::move(weights), std::move(settled)), std::move(findings.record)};
  } catch (const InputError& error) {
    file.fail(error.what(), error.remedies());
  }
}

void check_entries(const InputFile& file, const Matrix& matrix, const Monitor& monitor) {
  survey(file, matrix, 0, monitor);
}

}  // namespace runnel::detail::io
