// What all questions that are answered by searching have in common: the network, and
// threads that each have a search of their own.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/stopwatch.hpp"
#include "paths/numbers/numbers.hpp"
#include "paths/search/breadth_first.hpp"
#include "paths/search/dijkstra.hpp"
#include "runnel/job.hpp"

namespace runnel::detail::search {

/// The part of a job's progress that one run of searches stands for.
struct Stretch {
  double from = 0;
  double to = 1;
};

enum class Algorithm { dijkstra, breadth_first };

class Searcher {
 public:
  /// A thread's searches, which are made when first needed.
  class Worker {
   public:
    explicit Worker(const Searcher& searcher) : searcher_(searcher) {}
    /// Searches as far as the goals, or everywhere if there are none, within max_distance.
    const Dijkstra& search(Node origin, std::span<const Node> goals);
    BreadthFirst& breadth_first();

   private:
    const Searcher& searcher_;
    std::unique_ptr<Dijkstra> dijkstra_;
    std::unique_ptr<BreadthFirst> breadth_first_;
  };
  using Task = std::function<void(Worker& worker, std::int64_t index)>;

  /// Prepares for about `searches` searches. Throws MemoryError before taking what is not there.
  Searcher(apsp::Numbers& numbers, bool backward, std::int64_t searches);
  Searcher(const Searcher&) = delete;
  Searcher& operator=(const Searcher&) = delete;

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const apsp::Numbers& numbers() const { return numbers_; }
  [[nodiscard]] const Monitor& monitor() const { return monitor_; }
  /// How many threads there is memory for; 0 if not even one can run breadth first.
  [[nodiscard]] int threads(Algorithm algorithm) const;

  /// Runs tasks 0 to count - 1 on all threads. Progress is reported on the calling thread.
  void run(Algorithm algorithm, std::int64_t count, std::optional<Stretch> progress,
           const Task& task);

  /// No distance is larger in magnitude. The first is free; the second costs two searches.
  [[nodiscard]] double loose_bound() const;
  [[nodiscard]] double tight_bound() const;

  /// For a job whose largest distance had this magnitude.
  [[nodiscard]] RunRecord record(Algorithm algorithm, double magnitude) const;

 private:
  Stopwatch watch_;
  const apsp::Numbers& numbers_;
  const Monitor& monitor_;
  Network network_;
  double bucket_width_;
  std::int64_t spare_bytes_;
  std::vector<Worker> workers_;
  PhaseSeconds seconds_;
};

/// No shortest path in the network is longer. It costs two searches.
[[nodiscard]] double tight_length_bound(const Network& network, const Monitor& monitor);

/// The least memory that searching a graph takes, without the answer.
[[nodiscard]] double bytes_to_search(const Graph& graph);

}  // namespace runnel::detail::search
