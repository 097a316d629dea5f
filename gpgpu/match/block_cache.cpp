#include "match/block_cache.hpp"

#include <algorithm>

#include "core/host_memory.hpp"
#include "core/stopwatch.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::match {
namespace {

constexpr std::int64_t tile_rows = 128;

/// Half of what is free, leaving the rest to the driver and to other jobs, or all that was allowed.
double budget_on(Engine& engine, Device& device) {
  constexpr std::int64_t assumed_room = std::int64_t{1} << 30;
  const std::int64_t room = engine.room_on(device).value_or(assumed_room);
  return static_cast<double>(room == engine.options().memory_bytes ? room : room / 2);
}

}  // namespace

BlockCache::BlockCache(Engine& engine, Device& device, SearchKernels& kernels)
    : device_(device),
      kernels_(kernels),
      threads_(engine.threads()),
      budget_(budget_on(engine, device)) {}

BlockCache::~BlockCache() {
  for (Resident& resident : residents_) destroy_on(device_, resident.block);
  destroy_on(device_, searcher_);
}

double BlockCache::block_bytes(std::int64_t rows) const {
  return capacity_.row_bytes * static_cast<double>(round_up(rows, tile_rows));
}

double BlockCache::searcher_bytes(const Extent& extent) const {
  return static_cast<double>(round_up(extent.queries, tile_rows)) *
         (capacity_.pair_bytes * static_cast<double>(round_up(extent.train, tile_rows)) +
          static_cast<double>(extent.k * sizeof(Neighbour)));
}

std::int64_t BlockCache::prepare(const Form& form, const Extent& whole) {
  if (form != form_) {
    capacity_ = kernels_.capacity(form);
    form_ = form;
    searcher_.reset();
  }
  const auto cut_to = [&](std::int64_t rows) {
    return Extent{std::min(rows, whole.queries), std::min(rows, whole.train),
                  std::min(rows, whole.k)};
  };
  const auto bytes_for = [&](const Extent& blocks, const Extent& searcher) {
    return block_bytes(blocks.queries) + block_bytes(blocks.train) + searcher_bytes(searcher);
  };

  // A list longer than the kernels' is gathered from blocks so small that they list every row.
  std::int64_t rows = capacity_.most_rows;
  if (whole.k > capacity_.longest_list) rows = std::min(rows, capacity_.longest_list);
  while (rows > tile_rows && bytes_for(cut_to(rows), cut_to(rows)) > budget_) rows /= 2;
  const Extent needed = cut_to(rows);
  require_memory("the smallest search", "on " + device_.info().name, bytes_for(needed, needed),
                 static_cast<std::int64_t>(budget_));

  // A searcher only grows while memory lasts, so that sets of many sizes soon stop replacing it.
  Extent wanted = needed;
  if (searcher_) {
    const Extent grown{std::max(needed.queries, extent_.queries),
                       std::max(needed.train, extent_.train), std::max(needed.k, extent_.k)};
    if (bytes_for(needed, grown) <= budget_) wanted = grown;
  }
  if (wanted != extent_) searcher_.reset();
  extent_ = wanted;
  make_room(0, 0);  // This also lets go of the sets that have died since the last search.
  if (!searcher_) searcher_ = kernels_.prepare(form, extent_);
  return rows;
}

void BlockCache::make_room(double bytes, std::size_t kept) {
  std::erase_if(residents_, [](const Resident& resident) { return resident.set.expired(); });
  bytes += searcher_bytes(extent_);
  for (const Resident& resident : residents_) bytes += resident.bytes;
  while (bytes > budget_ && residents_.size() > kept) {
    bytes -= residents_.back().bytes;
    residents_.pop_back();
  }
}

BlockCache::Resident& BlockCache::fetch(const Encoding& encoding, const Slice& slice,
                                        std::size_t kept) {
  const std::shared_ptr<const DescriptorData>& set = slice.set.data();
  const auto found = std::ranges::find_if(residents_, [&](const Resident& resident) {
    return resident.first == slice.first && resident.count == slice.count &&
           resident.set.lock() == set && resident.encoding == encoding;
  });
  if (found != residents_.end()) {
    residents_.splice(residents_.begin(), residents_, found);
    return residents_.front();
  }

  const double bytes = block_bytes(slice.count);
  const Rows rows = encoding.encode(slice.set, slice.first, slice.count, threads_);
  make_room(bytes, kept);
  std::unique_ptr<Block> block;
  try {
    block = kernels_.upload(encoding.form, rows);
  } catch (const MemoryError&) {
    // Something else has taken the memory that was free at first.
    make_room(budget_, kept);
    block = kernels_.upload(encoding.form, rows);
  }
  residents_.push_front({set, slice.first, slice.count, encoding, bytes, std::move(block)});
  return residents_.front();
}

void BlockCache::search(const Encoding& encoding, const Slice& queries, const Slice& train,
                        std::int64_t k, std::span<Neighbour> lists, PhaseSeconds& seconds,
                        const Monitor& monitor) {
  Stopwatch watch;
  Resident& from = fetch(encoding, queries, 0);
  Resident& to = fetch(encoding, train, 1);
  const std::unique_ptr<Event> start = device_.queue().record();
  start->wait();
  seconds.upload += watch.lap();

  for (Resident* resident : {&from, &to}) {
    if (!resident->packed) resident->block->pack();
    resident->packed = true;
  }
  searcher_->heed(monitor);
  searcher_->search(*from.block, *to.block, k);
  seconds.compute += device_.queue().record()->seconds_since(*start);
  watch.lap();

  searcher_->download(lists);
  seconds.download += watch.lap();
}

}  // namespace runnel::detail::match
