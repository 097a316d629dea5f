#include "paths/search/sweep.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>

#include "paths/bands/cap.hpp"
#include "paths/search/cost.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::search {

using apsp::infinity;
using Worker = Searcher::Worker;

Sweep::Sweep(Searcher& searcher, std::span<const std::int64_t> origins,
             std::span<const std::int64_t> goals, std::optional<double> step)
    : searcher_(searcher),
      step_(step),
      worth_(searcher.network().node_count()),
      first_place_(worth_.size()),
      places_(goals.size()) {
  const Network& network = searcher.network();
  if (step_ && searcher.numbers().rounds()) step_ = static_cast<float>(*step_);
  for (std::int64_t i = 0; i < std::ssize(origins) && !goals.empty(); ++i) {
    origins_.push_back({network.origin_of[origins[i]], network.goal_of[origins[i]], i});
  }
  std::ranges::stable_sort(origins_, {}, &Origin::node);

  for (const std::int64_t vertex : goals) ++worth_[network.goal_of[vertex]];
  for (Node node = 0; node < network.node_count(); ++node) {
    if (worth_[node] > 0) goal_nodes_.push_back(node);
  }
  std::partial_sum(worth_.begin(), worth_.end(), first_place_.begin());
  for (std::int64_t place = 0; place < std::ssize(goals); ++place) {
    places_[--first_place_[network.goal_of[goals[place]]]] = place;
  }
}

std::int64_t Sweep::self_pairs() const {
  std::int64_t count = 0;
  for (const Origin& origin : origins_) count += worth_[origin.own_goal];
  return count;
}

std::int64_t Sweep::batch_width(std::int64_t searches) const {
  const int threads = std::max(1, searcher_.threads(Algorithm::breadth_first));
  return std::clamp<std::int64_t>(ceil_div(searches, threads), 1, batch_size);
}

std::int64_t Sweep::batch_count() const {
  return ceil_div(std::ssize(origins_), batch_width(std::ssize(origins_)));
}

std::span<const Sweep::Origin> Sweep::batch(std::int64_t index) const {
  const std::int64_t width = batch_width(std::ssize(origins_));
  return std::span(origins_).subspan(index * width,
                                     std::min(width, std::ssize(origins_) - index * width));
}

/// Calls visit(goal, distance) for each goal within reach, other than the origin's own.
template <typename Visit>
const Dijkstra& Sweep::search_one(Worker& worker, const Origin& origin, Visit visit) const {
  const Network& network = searcher_.network();
  const apsp::Numbers& numbers = searcher_.numbers();
  const Dijkstra& search = worker.search(origin.node, goal_nodes_);
  const auto answer = [&](Node node) {
    const double distance =
        numbers.distance(search.length(node), network.offset(origin.node, node));
    if (distance < infinity) visit(node, distance);
  };
  // Either list will do. That of the goals is the better ordered, unless it is far longer.
  if (goal_nodes_.size() < 2 * search.reached().size()) {
    for (const Node node : goal_nodes_) {
      if (node != origin.own_goal) answer(node);
    }
  } else {
    for (const Node node : search.reached()) {
      if (worth_[node] > 0 && node != origin.own_goal) answer(node);
    }
  }
  return search;
}

/// Calls visit(searches, distance, count) after each step that joins `count` > 0 pairs of distinct
/// vertices. The front of such a step may also have a terminal's arrival at its own goal.
template <typename Visit>
void Sweep::search_batch(Worker& worker, std::span<const Origin> origins, Visit visit) const {
  const apsp::Numbers& numbers = searcher_.numbers();
  BreadthFirst& searches = worker.breadth_first();
  std::vector<Node> nodes;
  std::vector<int> yet_to_return;
  std::int64_t unanswered = 0;
  for (const Origin& origin : origins) {
    if (worth_[origin.own_goal] > 0) yet_to_return.push_back(static_cast<int>(nodes.size()));
    nodes.push_back(origin.node);
    unanswered += std::ssize(places_) - worth_[origin.own_goal];
  }

  searches.start(nodes);
  for (double length = 0; !searches.front().empty() && !numbers.is_too_far(length);) {
    throw_if_stopped(searcher_.monitor());
    std::int64_t count = searches.count_arrivals(worth_);
    std::erase_if(yet_to_return, [&](int search) {
      const bool has_returned = searches.has_reached(search, origins[search].own_goal);
      if (has_returned) count -= worth_[origins[search].own_goal];
      return has_returned;
    });
    if (count > 0) visit(searches, numbers.distance(length, 0), count);
    unanswered -= count;
    length = std::min(length + step_.value(), apsp::cap<double>);
    if (unanswered == 0 || numbers.is_too_far(length)) return;
    searches.step();
  }
}

template <typename T>
double Sweep::fill_as(Algorithm algorithm, const apsp::StoredMatrix& matrix, bool transposed,
                      Stretch progress) {
  const std::int64_t pitch = matrix.view.rows > 1 ? matrix.row<T>(1) - matrix.row<T>(0) : 0;
  const std::int64_t stride = transposed ? pitch : 1;
  const auto line_of = [&](const Origin& origin) {
    return matrix.row<T>(0) + origin.index * (transposed ? 1 : pitch);
  };
  // A row is cleared just before it is written, while it can stay in the cache.
  if (transposed) searcher_.numbers().passes().fill(matrix, {});
  const auto clear = [&](const Origin& origin) {
    if (!transposed) std::fill_n(line_of(origin), places_.size(), apsp::cap<T>);
  };
  const auto write = [&](T* line, Node goal, T entry) {
    for (const std::int64_t place : places_of(goal)) line[place * stride] = entry;
  };
  const auto to_entry = [](double distance) {
    return std::abs(distance) < apsp::cap<T> ? static_cast<T>(distance) : apsp::cap<T>;
  };

  const bool single = algorithm == Algorithm::dijkstra;
  std::vector<double> magnitudes(single ? origins_.size() : batch_count());
  std::atomic<bool> outgrown = false;
  searcher_.run(algorithm, std::ssize(magnitudes), progress, [&](Worker& worker, std::int64_t i) {
    if (outgrown) return;
    const std::span<const Origin> origins = single ? std::span(origins_).subspan(i, 1) : batch(i);
    std::array<T*, batch_size> lines;
    std::ranges::transform(origins, lines.begin(), line_of);
    std::ranges::for_each(origins, clear);
    double magnitude = 0;
    if (single) {
      search_one(worker, origins.front(), [&](Node goal, double distance) {
        magnitude = std::max(magnitude, std::abs(distance));
        write(lines.front(), goal, to_entry(distance));
      });
    } else {
      search_batch(worker, origins, [&](const BreadthFirst& searches, double distance, auto) {
        magnitude = distance;
        const T entry = to_entry(distance);
        for (std::size_t k = 0; k < searches.front().size(); ++k) {
          for (const std::int64_t place : places_of(searches.front()[k])) {
            const std::int64_t at = place * stride;
            searches.arrivals()[k].for_each([&](int search) { lines[search][at] = entry; });
          }
        }
      });
    }
    for (const Origin& origin : origins) write(line_of(origin), origin.own_goal, 0);
    magnitudes[i] = magnitude;
    if (magnitude >= apsp::cap<T>) outgrown = true;
  });
  return magnitudes.empty() ? 0 : std::ranges::max(magnitudes);
}

double Sweep::fill(Algorithm algorithm, const apsp::StoredMatrix& matrix, bool transposed,
                   Stretch progress) {
  return visit_type(matrix.type, [&]<typename T>(T) {
    return fill_as<T>(algorithm, matrix, transposed, progress);
  });
}

/// Sums are formed in an order that does not depend on the threads.
apsp::Totals Sweep::total(Algorithm algorithm, Stretch progress) {
  apsp::Totals totals;
  if (algorithm == Algorithm::breadth_first) {
    std::map<double, std::int64_t> pairs_at;
    std::mutex mutex;
    searcher_.run(algorithm, batch_count(), progress, [&](Worker& worker, std::int64_t i) {
      search_batch(worker, batch(i), [&](const BreadthFirst&, double distance, std::int64_t count) {
        const std::scoped_lock lock(mutex);
        pairs_at[distance] += count;
      });
    });
    for (const auto& [distance, count] : pairs_at) totals.add(distance, count);
    return totals;
  }

  constexpr std::int64_t most_parts = 4096;
  const std::int64_t count = std::ssize(origins_);
  std::vector<apsp::Totals> parts(std::min(count, most_parts));
  searcher_.run(algorithm, std::ssize(parts), progress, [&](Worker& worker, std::int64_t part) {
    const std::int64_t last = (part + 1) * count / std::ssize(parts);
    const auto distances = std::make_unique_for_overwrite<double[]>(places_.size());
    for (std::int64_t i = part * count / std::ssize(parts); i < last; ++i) {
      std::size_t found = 0;
      search_one(worker, origins_[i], [&](Node goal, double distance) {
        distances[found++] = distance;
        for (auto copies = worth_[goal]; copies > 1; --copies) distances[found++] = distance;
      });
      parts[part].add({distances.get(), found});
    }
  });
  for (const apsp::Totals& part : parts) totals.merge(part);
  return totals;
}

ReachedRows Sweep::list(std::int64_t first, std::int64_t count, Stretch progress) {
  if (first == 0) std::ranges::sort(origins_, {}, &Origin::index);
  std::vector<std::vector<std::pair<std::int32_t, double>>> found(count);
  searcher_.run(Algorithm::dijkstra, origins_.empty() ? 0 : count, progress,
                [&](Worker& worker, std::int64_t i) {
                  search_one(worker, origins_[first + i], [&](Node goal, double distance) {
                    for (const std::int64_t place : places_of(goal))
                      found[i].emplace_back(place, distance);
                  });
                  std::ranges::sort(found[i]);
                });
  ReachedRows rows{first};
  for (const auto& row : found) {
    for (const auto& [column, distance] : row) {
      rows.columns.push_back(column);
      rows.distances.push_back(distance);
    }
    rows.starts.push_back(std::ssize(rows.columns));
  }
  return rows;
}

/// The searches of a batch that arrive at a node together are those equally far from it. A search
/// from that node shows how many they are, as far as the way back is like the way there.
double Sweep::sharing_seen_by(const Dijkstra& search, std::int64_t block) const {
  const std::int64_t width = batch_width(block);
  // A few batches of one block are enough to look at.
  const std::int64_t middle_block = std::ssize(origins_) / block / 2;
  const std::int64_t spacing = ceil_div(block, std::int64_t{8} * batch_size);
  std::vector<std::pair<std::int64_t, double>> arrivals;
  std::int64_t position = 0;
  for (const Origin& origin : origins_) {
    if (origin.index / block != middle_block) continue;
    const std::int64_t batch_index = position++ / width;
    const double length = search.length(origin.own_goal);
    // Where the search reached little, every batch counts.
    const bool counts = batch_index % spacing == 0 || std::ssize(search.reached()) < 8 * batch_size;
    if (counts && length < infinity) arrivals.emplace_back(batch_index, length);
  }
  if (arrivals.empty()) return 1;
  const auto count = static_cast<double>(arrivals.size());
  std::ranges::sort(arrivals);
  return count / static_cast<double>(std::ranges::unique(arrivals).begin() - arrivals.begin());
}

Forecast Sweep::try_search(Worker& worker, const Origin& origin, std::int64_t block) const {
  Forecast seen;
  const Dijkstra& search = search_one(worker, origin, [&](Node goal, double distance) {
    seen.answers += static_cast<double>(worth_[goal]);
    seen.magnitude = std::max(seen.magnitude, std::abs(distance));
  });
  seen.effort = search.effort();
  if (step_) seen.sharing = sharing_seen_by(search, block);
  return seen;
}

Forecast Sweep::forecast(std::int64_t block) {
  const Network& network = searcher_.network();
  const std::vector<std::int64_t> samples = choose_samples(std::ssize(origins_));
  if (samples.empty()) {
    return {.effort = full_effort(network.node_count(), static_cast<double>(network.heads.size())),
            .answers = static_cast<double>(places_.size())};
  }
  std::vector<Forecast> seen;
  const auto try_samples = [&](std::size_t count) {
    const std::size_t first = seen.size();
    seen.resize(count);
    searcher_.run(Algorithm::dijkstra, count - first, {}, [&](Worker& worker, std::int64_t i) {
      seen[first + i] = try_search(worker, origins_[samples[first + i]], block);
    });
  };
  // Where searches are all alike, as in a connected graph, a few say as much as many.
  try_samples(std::min<std::size_t>(samples.size(), 8));
  const auto [least, most] =
      std::ranges::minmax(seen, {}, [](const Forecast& one) { return one.effort.arcs; });
  if (most.effort.arcs > 1.25 * least.effort.arcs) try_samples(samples.size());

  Forecast mean{.sampled = true};
  const double share = 1 / static_cast<double>(seen.size());
  double shared_arrivals = 0;
  for (const Forecast& one : seen) {
    mean.effort.add(one.effort, share);
    mean.answers += one.answers * share;
    mean.magnitude = std::max(mean.magnitude, one.magnitude);
    shared_arrivals += one.effort.queued / one.sharing * share;
  }
  if (shared_arrivals > 0) mean.sharing = mean.effort.queued / shared_arrivals;
  return mean;
}

}  // namespace runnel::detail::search
