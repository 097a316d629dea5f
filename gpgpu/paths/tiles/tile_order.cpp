// A tile that held vertices of two halves would join them again. So each half gives up its odd
// vertices, those nearest the cut, to the separator: a vertex may always be put off until later.
#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "graph/separator.hpp"
#include "paths/tiles/sparse_plan.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {
namespace {

constexpr std::int32_t no_place = std::numeric_limits<std::int32_t>::max();

/// The vertices of each side, the nearest to the separator first.
std::array<Vertices, 3> by_nearness(const Links& links, const Sides& sides) {
  Vertices visited;
  std::vector<bool> seen(sides.size());
  const auto visit = [&](std::int32_t vertex) {
    if (!seen[vertex]) visited.push_back(vertex);
    seen[vertex] = true;
  };
  for (std::int32_t vertex = 0; vertex < links.vertex_count(); ++vertex) {
    if (sides[vertex] == separator_side) visit(vertex);
  }
  std::array<Vertices, 3> parts;
  for (std::int32_t next = 0, apart = 0; next < links.vertex_count(); ++next) {
    while (next == std::ssize(visited)) visit(apart++);  // Another component.
    const std::int32_t vertex = visited[next];
    parts.at(sides[vertex]).push_back(vertex);
    std::ranges::for_each(links.of(vertex), visit);
  }
  return parts;
}

class Dissector {
 public:
  Dissector(const Links& links, std::int64_t tile, const Monitor& monitor)
      : links_(links),
        tile_(tile),
        monitor_(monitor),
        places_(links.vertex_count(), no_place),
        local_(links.vertex_count(), -1) {}

  // NOLINTNEXTLINE(misc-no-recursion)
  void dissect(Vertices vertices) {
    report_progress(monitor_, "ordering", 1.0 * std::ssize(order_) / (links_.vertex_count() + 1));
    if (std::ssize(vertices) <= tile_) return place(vertices);
    const Links among = links_among(links_, vertices, local_);
    std::array<Vertices, 3> parts = by_nearness(among, separate(among, monitor_));
    for (Vertices& part : parts) {
      if (part.size() == vertices.size()) return place(vertices);
      for (std::int32_t& vertex : part) vertex = vertices[vertex];
    }
    for (Vertices& half : std::span(parts).first(separator_side)) {
      const auto odd = std::ssize(half) % tile_;
      dissect({half.begin() + odd, half.end()});
      half.resize(odd);
    }
    for (Vertices& part : parts) place(part);
  }

  [[nodiscard]] Vertices order() && { return std::move(order_); }

 private:
  /// In the order of their earliest neighbours, so that those which one tile meets lie together.
  void place(const Vertices& vertices) {
    std::vector<std::pair<std::int32_t, std::int32_t>> sorted;
    for (const std::int32_t vertex : vertices) {
      std::int32_t earliest = no_place;
      for (const std::int32_t other : links_.of(vertex)) {
        earliest = std::min(earliest, places_[other]);
      }
      sorted.emplace_back(earliest, vertex);
    }
    std::ranges::stable_sort(sorted, {}, [](const auto& pair) { return pair.first; });
    for (const auto& [earliest, vertex] : sorted) {
      places_[vertex] = static_cast<std::int32_t>(order_.size());
      order_.push_back(vertex);
    }
  }

  const Links& links_;
  std::int64_t tile_;
  const Monitor& monitor_;
  Vertices order_;
  Vertices places_;
  Vertices local_;
};

}  // namespace

Vertices tile_order(const Links& links, std::int64_t tile, const Monitor& monitor) {
  Vertices all(links.vertex_count());
  std::iota(all.begin(), all.end(), 0);
  Dissector dissector(links, tile, monitor);
  dissector.dissect(std::move(all));
  return std::move(dissector).order();
}

}  // namespace runnel::detail::apsp
