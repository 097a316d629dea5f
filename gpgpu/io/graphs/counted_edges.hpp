#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "io/bytes/lines.hpp"
#include "io/bytes/numbers.hpp"
#include "runnel/graph.hpp"

namespace runnel::detail::io {

/// The edges of a text that declares how many there are, and numbers its vertices from 1.
class CountedEdges {
 public:
  /// `lines` is at the line of counts.
  CountedEdges(const Lines& lines, std::string_view vertices, std::string_view edges)
      : counts_line_(lines),
        vertex_count_(read_vertex_count(lines, vertices)),
        edge_count_(read_count(lines, edges)) {
    constexpr std::int64_t shortest_line = 4;
    edges_.reserve(std::min(edge_count_, lines.file().size() / shortest_line));
  }

  [[nodiscard]] static std::int64_t read_count(const Lines& lines, std::string_view text) {
    const std::optional<std::int64_t> count = parse_count(text);
    if (!count) lines.fail(fmt::format("{} is not a count", excerpt(text)));
    return *count;
  }

  [[nodiscard]] static std::int64_t read_vertex_count(const Lines& lines, std::string_view text) {
    const std::int64_t count = read_count(lines, text);
    if (count > most_vertices) {
      lines.fail(fmt::format("a graph has at most {} vertices, not {}", most_vertices, text));
    }
    return count;
  }

  /// Gives its number from 0.
  [[nodiscard]] static std::int32_t read_vertex(const Lines& lines, std::string_view text,
                                                std::int64_t count) {
    const std::int64_t vertex = parse_count(text).value_or(0);
    if (vertex < 1 || vertex > count) {
      lines.fail(fmt::format("vertex {} is not among 1 to {}", excerpt(text), count));
    }
    return static_cast<std::int32_t>(vertex - 1);
  }

  [[nodiscard]] std::int64_t vertex_count() const { return vertex_count_; }

  void add(const Lines& lines, std::string_view source, std::string_view target, double weight) {
    add(lines, {read_vertex(lines, source, vertex_count_),
                read_vertex(lines, target, vertex_count_), weight});
  }

  void add(const Lines& lines, const Edge& edge) {
    if (std::ssize(edges_) == edge_count_) {
      lines.fail(fmt::format("there are more edges than the {} that line {} declares", edge_count_,
                             counts_line_.number()));
    }
    edges_.push_back(edge);
  }

  /// Fails if there are too few.
  [[nodiscard]] std::vector<Edge> take() {
    if (std::ssize(edges_) < edge_count_) {
      counts_line_.fail(fmt::format("the file is cut short: it declares {} edges and holds {}",
                                    edge_count_, edges_.size()));
    }
    return std::move(edges_);
  }

 private:
  Lines counts_line_;
  std::int64_t vertex_count_;
  std::int64_t edge_count_;
  std::vector<Edge> edges_;
};

}  // namespace runnel::detail::io
