// For files that name the vertices of a graph.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "graph/graph_data.hpp"
#include "io/bytes/numbers.hpp"
#include "io/tables/table.hpp"

namespace runnel::detail::io {

/// Graph::find, in constant time.
class LabelIndex {
 public:
  explicit LabelIndex(const Graph& graph) : graph_(graph) {
    const std::vector<std::string>& labels = graph.data().labels;
    vertices_.reserve(labels.size());
    for (std::int64_t vertex = 0; vertex < std::ssize(labels); ++vertex) {
      vertices_.emplace(labels[vertex], vertex);
      all_numbers_ = all_numbers_ && is_number(labels[vertex]);
      has_marked_label_ = has_marked_label_ || is_comment(labels[vertex]);
    }
  }

  [[nodiscard]] std::optional<std::int64_t> find(std::string_view label) const {
    if (vertices_.empty()) return graph_.find(label);
    auto found = vertices_.find(label);
    if (found == vertices_.end()) found = vertices_.find(unguard_formula(label));
    return found == vertices_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] bool all_numbers() const { return all_numbers_; }

  /// Where labels look like comments, as hashtags do, a comment needs a space after its mark.
  [[nodiscard]] bool is_remark(std::string_view line) const {
    const std::size_t after = line.find_first_not_of("#%/");
    return is_comment(line) &&
           (!has_marked_label_ || after == std::string_view::npos || is_space(line[after]));
  }

 private:
  const Graph& graph_;
  std::unordered_map<std::string_view, std::int64_t> vertices_;
  bool all_numbers_ = true;
  bool has_marked_label_ = false;
};

/// Whether it is a usual name for a column of vertices, such as "id", "Origins" or "zone_id".
inline bool names_vertices(std::string_view cell) {
  std::string word = lower_case(cell);
  std::erase_if(word, [](char letter) { return letter == '_' || letter == ' '; });
  if (word.ends_with('s')) word.pop_back();
  for (const std::string_view ending : {"id", "name", "label"}) {
    if (word == ending) return true;
    if (word.ends_with(ending)) word.resize(word.size() - ending.size());
  }
  return is_one_of(word, {"vertex", "vertice", "node", "source", "origin", "from", "target",
                          "destination", "to", "zone", "taz", "station", "stop", "osm"});
}

}  // namespace runnel::detail::io
