#include "graph/dissection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/parallel.hpp"
#include "graph/separator.hpp"

namespace runnel::detail::apsp {
namespace {

constexpr int low_degree = 5;
constexpr int leaf_size = 8;

/// Some vertices that are yet to be ordered.
struct Part {
  Links links;
  Vertices vertices;       ///< The graph's own numbers for them.
  std::int64_t first = 0;  ///< Their place in the order.
};

/// Eliminates vertices of low degree, of which no two are neighbours, and joins the neighbours of
/// each. That adds few links, and a few rounds leave a road network a fifth of its size to dissect.
Part thinned(Part part, std::int32_t most_degree, Vertices& order) {
  enum class Fate : std::uint8_t { open, stays, goes };
  const Links& links = part.links;
  std::vector<Fate> fates(links.vertex_count());
  for (std::int32_t degree = std::min(most_degree, 2); degree <= most_degree; ++degree) {
    for (std::int32_t vertex = 0; vertex < links.vertex_count(); ++vertex) {
      if (fates[vertex] != Fate::open || links.degree(vertex) > degree) continue;
      fates[vertex] = Fate::goes;
      for (const std::int32_t other : links.of(vertex)) fates[other] = Fate::stays;
    }
  }
  if (std::ranges::count(fates, Fate::goes) == 0) return part;
  Part rest{.first = part.first};
  Vertices places(fates.size());
  for (std::size_t vertex = 0; vertex < fates.size(); ++vertex) {
    places[vertex] = static_cast<std::int32_t>(rest.vertices.size());
    if (fates[vertex] == Fate::goes) {
      order[rest.first++] = part.vertices[vertex];
    } else {
      rest.vertices.push_back(part.vertices[vertex]);
    }
  }
  rest.links.ends.reserve(links.ends.size());
  Vertices last_row(fates.size(), -1);
  for (std::int32_t vertex = 0; vertex < links.vertex_count(); ++vertex) {
    if (fates[vertex] == Fate::goes) continue;
    last_row[vertex] = vertex;
    const auto join = [&](std::int32_t other) {
      if (std::exchange(last_row[other], vertex) != vertex)
        rest.links.ends.push_back(places[other]);
    };
    for (const std::int32_t other : links.of(vertex)) {
      fates[other] == Fate::goes ? void(std::ranges::for_each(links.of(other), join)) : join(other);
    }
    rest.links.end_row();
  }
  return rest;
}

/// Puts the separator last, and returns the components that it leaves. Each is numbered breadth
/// first, which keeps neighbours near each other in memory.
std::vector<Part> parts_left(const Part& part, Sides sides, Vertices& order) {
  Vertices listed;
  std::int64_t last = part.first + std::ssize(sides);
  for (std::int32_t vertex = 0; vertex < std::ssize(sides); ++vertex) {
    if (sides[vertex] == separator_side) order[--last] = part.vertices[vertex];
  }
  std::vector<Part> parts;
  Vertices places(sides.size(), -1);
  std::int64_t first = part.first;
  for (std::int32_t start = 0; start < std::ssize(sides); ++start) {
    listed.clear();
    const auto reach = [&](std::int32_t vertex) {
      if (std::exchange(sides[vertex], separator_side) != separator_side) listed.push_back(vertex);
    };
    reach(start);
    for (std::size_t next = 0; next < listed.size();) {
      std::ranges::for_each(part.links.of(listed[next++]), reach);
    }
    const auto own_number = [&](std::int32_t vertex) { return part.vertices[vertex]; };
    if (std::ssize(listed) <= leaf_size) {
      std::ranges::sort(listed, {}, [&](std::int32_t vertex) {
        return std::pair(part.links.degree(vertex), vertex);
      });
      std::ranges::transform(listed, order.begin() + first, own_number);
    } else {
      Part& next = parts.emplace_back(Part{links_among(part.links, listed, places), listed, first});
      std::ranges::transform(listed, next.vertices.begin(), own_number);
    }
    first += std::ssize(listed);
  }
  return parts;
}

}  // namespace

std::optional<Vertices> dissection_order(const Links& links, double most_triangles, int threads,
                                         const Monitor& monitor) {
  Vertices order(links.vertex_count());
  std::iota(order.begin(), order.end(), 0);
  Part core{links, order};
  for (std::int32_t degree = 2; degree <= low_degree;) {
    report_progress(monitor, "ordering", 0);
    const auto before = static_cast<double>(core.vertices.size());
    core = thinned(std::move(core), degree, order);
    if (static_cast<double>(core.vertices.size()) >= (degree < low_degree ? 0.8 : 0.95) * before)
      ++degree;
  }
  // In a small world, a separator is about as large as a search's widest level.
  const double width = outline_of(core.links).width;
  if (width > core.links.vertex_count() / 4.0 && std::pow(width / 2, 3) / 6 > most_triangles)
    return std::nullopt;

  // The parts of one depth are dissected side by side.
  const double depths = std::log2(2.0 + static_cast<double>(core.vertices.size()));
  std::vector<Part> parts = parts_left(core, Sides(core.vertices.size()), order);
  double triangles = 0;
  for (int depth = 0; !parts.empty(); ++depth) {
    report_progress(monitor, "ordering", std::min(depth / depths, 1.0));
    std::vector<std::vector<Part>> smaller(parts.size());
    std::vector<double> separators(parts.size());
    const std::int64_t grain = 1 + std::ssize(parts) / 256;
    parallel_for(threads, std::ssize(parts), grain, [&](std::int64_t i, std::int64_t last) {
      for (; i < last; ++i) {
        const Part part = std::move(parts[i]);
        Sides sides = separate(part.links, monitor);
        // What cannot be cut is as good as a clique.
        if (std::ranges::count(sides, 0) == 0 || std::ranges::count(sides, 1) == 0) {
          std::ranges::fill(sides, separator_side);
        }
        separators[i] = static_cast<double>(std::ranges::count(sides, separator_side));
        smaller[i] = parts_left(part, std::move(sides), order);
      }
    });
    for (const double size : separators) triangles += size * (size - 1) * (size - 2) / 6;
    if (triangles > most_triangles) return std::nullopt;
    parts.clear();
    for (std::vector<Part>& some : smaller) std::ranges::move(some, std::back_inserter(parts));
  }
  return order;
}

}  // namespace runnel::detail::apsp
