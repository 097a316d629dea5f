// What all questions that are answered by searching have in common: the network, the rules for its
// numbers, and threads that each have a search of their own.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/engine.hpp"
#include "core/stopwatch.hpp"
#include "graph/value_range.hpp"
#include "paths/search/breadth_first.hpp"
#include "paths/search/dijkstra.hpp"
#include "runnel/job.hpp"

namespace runnel::detail::search {

/// Searches add in float64 whatever the precision. These rules make their results what the type
/// promise: exact or refused for whole numbers, and rounded to the type' type for others.
class NumberRules {
 public:
  /// Throws UnsupportedError if the precision does not suit the weights.
  NumberRules(const Graph& graph, Precision precision, std::optional<double> max_distance);

  [[nodiscard]] bool rounds() const { return rounds_; }
  [[nodiscard]] double max_distance() const { return max_distance_; }
  [[nodiscard]] bool is_too_far(double value) const { return rounded(value) > max_distance_; }

  /// The distance for a length in the network, or infinity if it is too far.
  [[nodiscard]] double distance(double length, double offset) const {
    const double value = rounded(length + offset);
    if (value > max_distance_ || length == apsp::infinity) return apsp::infinity;
    if (length >= length_limit_ || std::abs(value) >= value_limit_) refuse(length);
    return value;
  }
  /// Throws if offsets of this size cannot be added as promised.
  void check_spread(double spread) const;

  /// The narrowest type that store distances of up to this magnitude.
  [[nodiscard]] ElementType storage(double magnitude) const;
  /// The type to report for such a result.
  [[nodiscard]] ElementType type(double magnitude) const;
  [[nodiscard]] bool is_float64(double magnitude) const;

 private:
  [[nodiscard]] double rounded(double value) const {
    return rounds_ ? static_cast<float>(value) : value;
  }
  [[noreturn]] void refuse(double length) const;

  apsp::Weights weights_;
  Precision precision_;
  std::vector<ElementType> lanes_;
  bool exact_;
  bool rounds_;
  double max_distance_;
  double length_limit_;
  double value_limit_;
};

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
  Searcher(Engine& engine, const Graph& graph, const JobOptions& job,
           std::optional<double> max_distance, bool backward, std::int64_t searches);
  Searcher(const Searcher&) = delete;
  Searcher& operator=(const Searcher&) = delete;

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const NumberRules& rules() const { return rules_; }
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
  Engine& engine_;
  const Monitor& monitor_;
  NumberRules rules_;
  Network network_;
  double bucket_width_;
  std::int64_t spare_bytes_;
  std::vector<Worker> workers_;
  PhaseSeconds seconds_;
};

/// The least memory that searching a graph takes, without the answer.
[[nodiscard]] double bytes_to_search(const Graph& graph);

}  // namespace runnel::detail::search
