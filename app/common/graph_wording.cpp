#include "common/graph_wording.hpp"

#include <fmt/core.h>

#include "common/wording.hpp"

namespace runnel::common {

std::string graph_size_text(const Graph& graph) {
  return fmt::format("{}, {}", counted(graph.vertex_count(), "vertex", "vertices"),
                     counted(graph.edge_count(), "edge", "edges"));
}

std::string direction_text(const Graph& graph, const ReadRecord& record) {
  std::string text = graph.directed() ? "directed" : "undirected";
  if (!record.direction_reason.empty()) text += fmt::format(" ({})", record.direction_reason);
  return text;
}

std::string format_text(const ReadRecord& record) {
  std::string text(to_string(record.format));
  if (record.skipped_lines > 0) {
    text += fmt::format(", {} skipped", counted(record.skipped_lines, "line", "lines"));
  }
  return text;
}

TitledText columns_text(const ReadRecord& record) {
  const std::string weight =
      record.weighted ? fmt::format("weight '{}'", record.weight_column) : "every edge counts 1";
  if (record.source_column.empty()) {
    return record.weighted ? TitledText{} : TitledText{"Weights", weight};
  }
  std::string text = fmt::format("source '{}', target '{}', {}", record.source_column,
                                 record.target_column, weight);
  if (!record.direction_column.empty())
    text += fmt::format(", direction '{}'", record.direction_column);
  return {"Columns", text};
}

}  // namespace runnel::common
