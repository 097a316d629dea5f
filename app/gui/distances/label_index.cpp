#include "gui/distances/label_index.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/unicode.hpp"

namespace runnel::gui {

LabelIndex::LabelIndex(Graph graph) : graph_(std::move(graph)), folded_(graph_.vertex_count()) {
  for (std::int64_t vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
    folded_[vertex] = detail::case_folded(graph_.label(vertex));
  }
}

std::vector<std::int64_t> LabelIndex::suggest(std::string_view text, std::size_t most) const {
  if (text.empty()) return {};
  enum Rank { same, begins, holds };
  const std::string wanted = detail::case_folded(text);
  std::vector<std::tuple<Rank, std::size_t, std::int64_t>> matches;
  for (std::int64_t vertex = 0; vertex < std::ssize(folded_); ++vertex) {
    const std::string& label = folded_[vertex];
    const std::size_t start = label.find(wanted);
    if (start == std::string::npos) continue;
    const bool is_same = label.size() == wanted.size() && graph_.label(vertex) == text;
    matches.emplace_back(is_same ? same : start == 0 ? begins : holds, label.size(), vertex);
  }
  std::vector<std::int64_t> best(std::min(most, matches.size()));
  std::ranges::partial_sort(matches, matches.begin() + std::ssize(best));
  for (std::size_t i = 0; i < best.size(); ++i) best[i] = std::get<std::int64_t>(matches[i]);
  return best;
}

}  // namespace runnel::gui
