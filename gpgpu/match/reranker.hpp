// Reranking: the kernels list the best rows of each train block by their keys, and a reranker turns
// those lists into each query's nearest rows. It scores them from the caller's own numbers.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "match/encoding.hpp"

namespace runnel::detail::match {

class DeviceRows;

inline constexpr double no_score = std::numeric_limits<double>::quiet_NaN();

/// Why a query must be searched again.
enum class Doubt : std::int32_t {
  too_close,       ///< Only the host's wider numbers can tell its best rows apart.
  list_too_short,  ///< A row outside the kernels' lists might belong among its best.
  none,
};

/// The `k` nearest rows for each query, before any rule.
struct Lists : Matches {
  std::int64_t found = 0;     ///< Of the places, those that the train set has rows for.
  std::vector<Doubt> doubts;  ///< For each query. Empty where the keys decide.
  /// In place of the indices and scores: an index and a cost for each place that was found.
  std::unique_ptr<Buffer> on_device;

  /// Gives this many queries empty places on the host. Throws MemoryError.
  void clear(std::int64_t queries);
};

/// A cost is the squared distance, minus the dot product, 1 - cos or the count of differing bits.
[[nodiscard]] double score_of_cost(Metric metric, long double cost);

/// A search that has been queued.
struct Searched {
  Searcher& searcher;
  const Slice& train;
  std::int64_t listed = 0;
  /// Null unless the blocks were encoded in passes.
  const DeviceRows* query_rows = nullptr;
  const DeviceRows* train_rows = nullptr;

  [[nodiscard]] bool is_last() const { return train.first + train.count == train.set.count(); }
};

/// What a reranker works with, to fill the lists of one block of queries.
struct Reranking {
  Engine& engine;
  Device& device;
  const Plan& plan;
  const MatchOptions& rules;
  const Monitor& monitor;
  Slice queries;
  const Descriptors& train;
  std::int64_t length = 0;  ///< How many of the rows with the lowest keys are looked at.
  Lists& lists;
};

class Reranker {
 public:
  Reranker() = default;
  Reranker(const Reranker&) = delete;
  Reranker& operator=(const Reranker&) = delete;
  virtual ~Reranker() = default;

  /// Takes the search of each train block in turn.
  virtual void add(const Searched& block) = 0;
  virtual void finish() = 0;
};

/// It compares whole numbers exactly, and others in extended precision. The queries lie on the
/// host. Of a train set that does not, it fetches the rows that are listed.
[[nodiscard]] std::unique_ptr<Reranker> host_reranker(const Reranking& work);

}  // namespace runnel::detail::match
