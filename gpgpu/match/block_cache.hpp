#pragma once

#include <cstdint>
#include <list>
#include <memory>

#include "core/engine.hpp"
#include "match/encoding.hpp"

namespace runnel::detail::match {

/// A run of rows of a set.
struct Slice {
  const Descriptors& set;
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// What matching holds on one device for one variant: a searcher, and as many of the blocks last
/// used as its share of memory takes. Its functions are called in a DeviceScope.
class BlockCache {
 public:
  BlockCache(Engine& engine, Device& device, SearchKernels& kernels);
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;
  ~BlockCache();

  [[nodiscard]] bool is_for(const SearchKernels& kernels) const { return &kernels == &kernels_; }

  /// Makes ready for a search of two whole sets, and returns how many rows to take at a time.
  /// Throws MemoryError if not even the smallest blocks fit.
  [[nodiscard]] std::int64_t prepare(const Form& form, const Extent& whole);

  /// Finds the `k` nearest in one pair of blocks, uploading those that are not here.
  void search(const Encoding& encoding, const Slice& queries, const Slice& train, std::int64_t k,
              std::span<Neighbour> lists, PhaseSeconds& seconds, const Monitor& monitor);

 private:
  struct Resident {
    std::weak_ptr<const DescriptorData> set;
    std::int64_t first = 0;
    std::int64_t count = 0;
    Encoding encoding;
    double bytes = 0;
    std::unique_ptr<Block> block;
    bool packed = false;
  };

  /// Leaves the `kept` blocks that were used last.
  Resident& fetch(const Encoding& encoding, const Slice& slice, std::size_t kept);
  void make_room(double bytes, std::size_t kept);
  [[nodiscard]] double block_bytes(std::int64_t rows) const;
  [[nodiscard]] double searcher_bytes(const Extent& extent) const;

  Device& device_;
  SearchKernels& kernels_;
  int threads_;
  double budget_;
  Form form_;
  Capacity capacity_;
  Extent extent_;
  std::unique_ptr<Searcher> searcher_;
  std::list<Resident> residents_;  ///< The one used last comes first.
};

}  // namespace runnel::detail::match
