// The k nearest rows, of sets of any size.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "match/block_cache.hpp"
#include "match/encoding.hpp"

namespace runnel::detail::match {

/// Lists in which every place is empty. Throws MemoryError.
[[nodiscard]] Matches no_matches(std::int64_t queries, std::int64_t k);

/// What a Matcher keeps from call to call.
class Searches {
 public:
  explicit Searches(Engine& engine) : engine_(engine.shared_from_this()) {}

 private:
  friend class Search;

  std::shared_ptr<Engine> engine_;
  std::list<BlockCache> caches_;
  /// Many small jobs together are worth starting a GPU for, though none is alone.
  double cpu_seconds_so_far_ = 0;
};

/// One pair of sets, placed on a device, which can then be searched in either direction.
class Search {
 public:
  /// `longest` is the largest k that will be asked for.
  Search(Searches& searches, const Descriptors& queries, const Descriptors& train, Metric metric,
         std::int64_t longest, const JobOptions& job);

  /// `from` and `to` are the two sets, in either order. `stage` is for the monitor.
  [[nodiscard]] Matches nearest(const Descriptors& from, const Descriptors& to, std::int64_t k,
                                std::string_view stage);

  /// Of all the calls so far.
  [[nodiscard]] const RunRecord& record() const { return run_; }

 private:
  /// The sorted lists of some queries, each `stride` after the last.
  struct Lists {
    std::vector<Neighbour> entries;
    std::int64_t stride = 0;
  };

  [[nodiscard]] std::vector<std::int64_t> settle(const Descriptors& from, const Descriptors& to,
                                                 std::span<const std::int64_t> places,
                                                 std::int64_t length, Matches& matches);
  [[nodiscard]] Lists list_nearest(const Slice& queries, const Descriptors& to, std::int64_t rows,
                                   std::int64_t length);

  const Monitor& monitor_;
  int threads_;
  Device* device_ = nullptr;
  BlockCache* cache_ = nullptr;
  Plan plan_;
  RunRecord run_;
  std::string_view stage_;
};

}  // namespace runnel::detail::match
