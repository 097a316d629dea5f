#include "paths/search/pairs.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "paths/search/cost.hpp"

namespace runnel::detail::search {

PairGroups::PairGroups(std::span<const VertexPair> listed) : pairs(listed) {
  for (const auto end : {&VertexPair::source, &VertexPair::target}) {
    const auto end_of = [&](std::int64_t index) { return pairs[index].*end; };
    std::vector<std::int64_t> order(pairs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, end_of);
    std::vector<std::int64_t> firsts;
    for (std::int64_t i = 0; i < std::ssize(order); ++i) {
      if (i == 0 || end_of(order[i]) != end_of(order[i - 1])) firsts.push_back(i);
    }
    firsts.push_back(std::ssize(order));
    if (first_member.empty() || firsts.size() < first_member.size()) {
      backward = end == &VertexPair::target;
      members = std::move(order);
      first_member = std::move(firsts);
    }
  }
}

PairSearch::PairSearch(apsp::Numbers& numbers, PairGroups groups)
    : groups_(std::move(groups)),
      searcher_(numbers, groups_.backward, groups_.searches()),
      distances_(groups_.pairs.size()) {
  if (groups_.pairs.empty()) return;
  const std::vector<std::int64_t> samples = choose_samples(groups_.searches());
  std::vector<Effort> efforts(samples.size());
  searcher_.run(Algorithm::dijkstra, std::ssize(samples), {},
                [&](Searcher::Worker& worker, std::int64_t i) {
                  efforts[i] = answer_group(worker, samples[i]);
                });

  const double nodes = searcher_.network().node_count();
  if (efforts.empty()) {
    efforts.push_back(full_effort(nodes, static_cast<double>(searcher_.network().heads.size())));
  }
  Effort mean;
  for (const Effort& effort : efforts) mean.add(effort, 1 / static_cast<double>(efforts.size()));
  const std::int64_t rounds = ceil_div(groups_.searches(), searcher_.threads(Algorithm::dijkstra));
  seconds_ = static_cast<double>(rounds) * dijkstra_seconds(mean, nodes);
}

Effort PairSearch::answer_group(Searcher::Worker& worker, std::int64_t group) {
  const Network& network = searcher_.network();
  const auto near_end = groups_.backward ? &VertexPair::target : &VertexPair::source;
  const auto far_end = groups_.backward ? &VertexPair::source : &VertexPair::target;
  const std::int64_t first = groups_.first_member[group];
  const auto members =
      std::span(groups_.members).subspan(first, groups_.first_member[group + 1] - first);

  const Node origin = network.origin_of[groups_.pairs[members.front()].*near_end];
  std::vector<Node> goals;
  for (const std::int64_t member : members) {
    const VertexPair& pair = groups_.pairs[member];
    goals.push_back(pair.source == pair.target ? origin : network.goal_of[pair.*far_end]);
  }
  const Dijkstra& search = worker.search(origin, goals);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Node goal = goals[i];
    distances_[members[i]] =
        goal == origin
            ? 0
            : searcher_.numbers().distance(search.length(goal), network.offset(origin, goal));
  }
  return search.effort();
}

void PairSearch::yield(const apsp::BandTaker& take) {
  searcher_.run(Algorithm::dijkstra, groups_.searches(), Stretch{},
                [&](Searcher::Worker& worker, std::int64_t i) { answer_group(worker, i); });
  apsp::ValueRange range;
  range.add(distances_);
  magnitude_ = range.magnitude();
  apsp::Band band(Matrix(std::ssize(groups_.pairs), 1, std::move(distances_)));
  for (const VertexPair& pair : groups_.pairs)
    band.rows.keys.push_back(pair.source == pair.target ? 0 : -1);
  band.has_diagonal = true;
  band.is_float64 = is_float64();
  band.scale = searcher_.numbers().scale();
  take(band);
}

bool PairSearch::is_float64() const {
  return searcher_.numbers().is_float64(magnitude_);
}

}  // namespace runnel::detail::search
