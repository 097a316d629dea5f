// A tile that held vertices of two halves would join them again. So each half gives up its odd
// vertices, those nearest the cut, to the separator: a vertex may always be put off until later.
#include "graph/dissection.hpp"

#include <dlfcn.h>
#include <metis.h>

#include <algorithm>
#include <array>
#include <limits>
#include <mutex>
#include <numeric>
#include <string>

#include "core/host_memory.hpp"
#include "runnel/error.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {
namespace {

using Vertices = std::vector<std::int32_t>;

/// The values that METIS gives to the two halves and the separator.
constexpr int separator_side = 2;
constexpr std::int32_t no_place = std::numeric_limits<std::int32_t>::max();

/// METIS seeds and draws from rand(), whose sequence belongs to the host program, on any of its
/// threads. So the library that we link is loaded a second time, with a C library of its own.
auto* load_private_metis() {
  Dl_info linked{};
  dladdr(reinterpret_cast<void*>(&METIS_ComputeVertexSeparator), &linked);
  void* const library = dlmopen(LM_ID_NEWLM, linked.dli_fname, RTLD_NOW);
  if (library == nullptr) {
    throw MemoryError(std::string("METIS could not be loaded: ") + dlerror(),
                      {{"method", "dense"}, {"method", "dijkstra"}});
  }
  return reinterpret_cast<decltype(METIS_ComputeVertexSeparator)*>(
      dlsym(library, "METIS_ComputeVertexSeparator"));
}

std::vector<idx_t> sides_of(const Links& links) {
  idx_t count = links.vertex_count();
  std::vector<idx_t> sides(count);
  if (links.ends.empty()) {
    std::fill(sides.begin() + count / 2, sides.end(), 1);
    return sides;
  }
  std::vector<idx_t> starts(links.starts.begin(), links.starts.end());
  std::vector<idx_t> ends(links.ends.begin(), links.ends.end());
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = 1;

  // METIS keeps its random numbers in a global, and one graph must always give one order.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static auto* const find_separator = load_private_metis();
  idx_t separator_size = 0;
  if (find_separator(&count, starts.data(), ends.data(), nullptr, options.data(), &separator_size,
                     sides.data()) != METIS_OK) {
    throw MemoryError("METIS could not order the graph");
  }
  return sides;
}

/// The vertices of each side, the nearest to the separator first.
std::array<Vertices, 3> by_nearness(const Links& links, const std::vector<idx_t>& sides) {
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
    const Links among = links_among(vertices);
    std::array<Vertices, 3> parts = by_nearness(among, sides_of(among));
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
  Links links_among(const Vertices& vertices) {
    for (std::int32_t i = 0; i < std::ssize(vertices); ++i) local_[vertices[i]] = i;
    Links among;
    for (const std::int32_t vertex : vertices) {
      for (const std::int32_t other : links_.of(vertex)) {
        if (local_[other] >= 0) among.ends.push_back(local_[other]);
      }
      among.starts.push_back(static_cast<std::int32_t>(among.ends.size()));
    }
    for (const std::int32_t vertex : vertices) local_[vertex] = -1;
    return among;
  }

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

Links links_of(std::int64_t vertex_count, std::span<const Edge> arcs) {
  if (std::ssize(arcs) >= std::int64_t{1} << 30) {
    throw UnsupportedError("the sparse method takes fewer than 2^30 arcs", {{"method", "dense"}});
  }
  std::vector<Vertices> neighbours(vertex_count);
  for (const Edge& arc : arcs) {
    if (arc.source == arc.target) continue;
    neighbours[arc.source].push_back(arc.target);
    neighbours[arc.target].push_back(arc.source);
  }
  Links links;
  for (Vertices& some : neighbours) {
    std::ranges::sort(some);
    links.ends.insert(links.ends.end(), some.begin(), std::ranges::unique(some).begin());
    links.starts.push_back(static_cast<std::int32_t>(links.ends.size()));
  }
  return links;
}

Vertices dissection_order(const Links& links, std::int64_t tile, const Monitor& monitor) {
  // METIS ends the process when an allocation fails. All of its coarser graphs fit in this.
  require_host_memory("ordering the graph",
                      256.0 * links.vertex_count() + 96.0 * std::ssize(links.ends));
  Vertices all(links.vertex_count());
  std::iota(all.begin(), all.end(), 0);
  Dissector dissector(links, tile, monitor);
  dissector.dissect(std::move(all));
  return std::move(dissector).order();
}

}  // namespace runnel::detail::apsp
