#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/graph.hpp"

namespace runnel::gui {

/// Finds vertices by a part of their labels, whatever the case or the normal form of its letters.
class LabelIndex {
 public:
  explicit LabelIndex(Graph graph);

  /// The best `most` matches: the very label, then labels that begin with the text, then those that
  /// hold it; among equals, the shorter first.
  [[nodiscard]] std::vector<std::int64_t> suggest(std::string_view text, std::size_t most) const;

 private:
  Graph graph_;
  std::vector<std::string> folded_;
};

}  // namespace runnel::gui
