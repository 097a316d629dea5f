// From the labels in an edge list to vertex numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/lines.hpp"
#include "io/numbers.hpp"
#include "runnel/graph.hpp"

namespace runnel::detail::io {

/// Vertices in their final order, labelled as in GraphOptions.
struct Vertices {
  std::int64_t count = 0;
  std::vector<std::string> labels;
  std::int64_t first_label = 0;
};

/// The order of the vertices is known only at the end of the file, so until then each label has a
/// key. Most files use small whole numbers, which are their own keys and need no look-up. Any other
/// label is a name, and its key is the complement of its place among the names.
class VertexLabels {
 public:
  /// Fails at the current line for a label that is empty or not text.
  [[nodiscard]] std::int32_t key_of(std::string_view label, const Lines& lines) {
    const std::optional<std::int64_t> number = parse_count(label);
    if (number && *number <= most_vertices && (label.front() != '0' || label.size() == 1)) {
      return static_cast<std::int32_t>(*number);
    }
    return key_of_name(label, lines);
  }

  [[nodiscard]] bool has_names() const { return !names_.empty(); }
  [[nodiscard]] bool has_name(std::string_view name) const { return slots_[slot_of(name)] != 0; }

  /// Replaces the keys in `edges` by vertex numbers: in numeric order if every label is a whole
  /// number, and otherwise in order of appearance.
  [[nodiscard]] Vertices number_vertices(std::span<Edge> edges) const;

  /// The same for a file that declares `count` vertices, from 0 or from 1. If the labels do not
  /// fit that count, it gives nothing and leaves the edges alone.
  [[nodiscard]] std::optional<Vertices> number_declared(std::span<Edge> edges,
                                                        std::int64_t count) const;

 private:
  std::int32_t key_of_name(std::string_view name, const Lines& lines);
  [[nodiscard]] std::size_t slot_of(std::string_view name) const;

  std::vector<std::string> names_;
  /// An open-addressed table of the names' keys, at most half full. 0 is a free slot.
  std::vector<std::int32_t> slots_ = std::vector<std::int32_t>(64);
};

}  // namespace runnel::detail::io
