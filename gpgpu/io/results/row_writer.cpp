#include "io/results/row_writer.hpp"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "core/device.hpp"
#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::io {
namespace {

/// A task's rows stay in a core's own cache between being made and being written.
constexpr std::int64_t task_bytes = 1 << 20;
/// Progress is reported between rounds, from the calling thread.
constexpr std::int64_t tasks_per_thread_and_round = 8;

std::int64_t task_rows(const RowJob& job) {
  return std::max<std::int64_t>(1, task_bytes / std::max<std::int64_t>(1, job.row_bytes));
}

std::int64_t round_tasks(const RowJob& job) {
  return tasks_per_thread_and_round * thread_count(job.threads);
}

/// Refuses rows so long that this many at once, as bytes and as numbers, do not fit in memory.
void check_row_memory(const RowJob& job, std::int64_t rows_at_once) {
  if (job.row_bytes <= task_bytes) return;
  const auto rows = static_cast<double>(std::min(job.rows, rows_at_once));
  require_host_memory("writing rows of this length", 3 * rows * static_cast<double>(job.row_bytes));
}

/// Calls task(slot, first, last) in parallel for each task of a round, and then end_round(tasks).
void run_rounds(const RowJob& job,
                const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& task,
                const std::function<void(std::int64_t)>& end_round = {}) {
  const std::int64_t grain = task_rows(job);
  const std::int64_t round_rows = grain * round_tasks(job);
  for (std::int64_t start = 0; start < job.rows; start += round_rows) {
    report_progress(job.monitor, "writing",
                    static_cast<double>(start) / static_cast<double>(job.rows));
    const std::int64_t rows = std::min(round_rows, job.rows - start);
    parallel_for(job.threads, rows, grain, [&](std::int64_t first, std::int64_t last) {
      throw_if_stopped(job.monitor);
      task(first / grain, start + first, start + last);
    });
    if (end_round) end_round(ceil_div(rows, grain));
  }
  report_progress(job.monitor, "writing", 1);
}

/// A file in memory-backed storage, mapped so that many threads can fill it at once: write() would
/// take them one at a time, under the file's lock.
class MappedOutput {
 public:
  MappedOutput(const OutputFile& file, std::int64_t size) : size_(size) {
    struct statfs system{};
    if (::fstatfs(file.descriptor(), &system) != 0 || system.f_type != TMPFS_MAGIC) return;
    void* const data =
        ::mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
    if (data != MAP_FAILED) data_ = static_cast<char*>(data);
  }
  MappedOutput(const MappedOutput&) = delete;
  MappedOutput& operator=(const MappedOutput&) = delete;
  ~MappedOutput() {
    if (data_ != nullptr) ::munmap(data_, size_);
  }

  /// Backs a range with pages, so that storing to it cannot raise SIGBUS. Null if that fails: for
  /// want of room, or on Linux before 5.14.
  [[nodiscard]] char* claim(std::int64_t offset, std::int64_t bytes) const {
    if (data_ == nullptr) return nullptr;
    const std::int64_t start = offset / page_ * page_;
    const bool backed = ::madvise(data_ + start, offset + bytes - start, MADV_POPULATE_WRITE) == 0;
    return backed ? data_ + offset : nullptr;
  }

  /// Unmaps the pages inside a range, whose contents stay in the file. Left to the destructor,
  /// this would all fall to one thread.
  void release(std::int64_t offset, std::int64_t bytes) const {
    const std::int64_t start = round_up(offset, page_);
    const std::int64_t end = (offset + bytes) / page_ * page_;
    if (start < end) ::madvise(data_ + start, end - start, MADV_DONTNEED);
  }

 private:
  char* data_ = nullptr;
  std::int64_t size_;
  std::int64_t page_ = ::sysconf(_SC_PAGESIZE);
};

}  // namespace

std::vector<std::jthread> back_with_pages(OutputFile& file, double least_bytes, int threads) {
  std::vector<std::jthread> workers;
  const int count = std::min(thread_count(threads) / 2, 8);
  struct statfs system{};
  // Only where no check for room can be misled by it.
  if (count < 2 || least_bytes < 64 * task_bytes || file.destination().is_stream ||
      ::fstatfs(file.descriptor(), &system) != 0 || system.f_type != TMPFS_MAGIC ||
      8 * least_bytes >
          std::min<double>(1.0 * system.f_bavail * system.f_bsize, available_host_bytes())) {
    return workers;
  }
  const auto bytes = static_cast<std::int64_t>(least_bytes) / task_bytes * task_bytes;
  file.reserve(bytes);
  const auto mapped = std::make_shared<const MappedOutput>(file, bytes);
  for (int worker = 0; worker < count; ++worker) {
    workers.emplace_back([=](const std::stop_token& stop) {
      for (std::int64_t at = worker * task_bytes;
           at < bytes && !stop.stop_requested() && mapped->claim(at, task_bytes) != nullptr;
           at += count * task_bytes) {
        mapped->release(at, task_bytes);
      }
    });
  }
  return workers;
}

void write_rows(OutputFile& file, const RowJob& job,
                const std::function<void(std::int64_t, std::int64_t, std::string&)>& append) {
  check_row_memory(job, round_tasks(job));
  std::vector<std::string> blocks(round_tasks(job));
  const auto make_block = [&](std::int64_t slot, std::int64_t first, std::int64_t last) {
    // Neighbouring strings share a cache line, so each grows on its own thread's stack.
    std::string block = std::move(blocks[slot]);
    block.clear();
    append(first, last, block);
    blocks[slot] = std::move(block);
  };
  run_rounds(job, make_block, [&](std::int64_t tasks) {
    for (std::int64_t slot = 0; slot < tasks; ++slot) {
      throw_if_stopped(job.monitor);
      file.append(blocks[slot]);
    }
  });
}

void write_fixed_rows(OutputFile& file, const RowJob& job,
                      const std::function<void(std::int64_t, std::int64_t, char*)>& fill) {
  if (job.row_bytes == 0) return;
  if (file.destination().is_stream) {
    write_rows(file, job, [&](std::int64_t first, std::int64_t last, std::string& bytes) {
      bytes.resize((last - first) * job.row_bytes);
      fill(first, last, bytes.data());
    });
    return;
  }

  const std::int64_t start = file.size();
  std::int64_t total_bytes = 0;
  if (__builtin_mul_overflow(job.rows, job.row_bytes, &total_bytes)) {
    file.destination().fail(system_reason(EFBIG));
  }
  file.extend(total_bytes);
  check_row_memory(job, thread_count(job.threads));
  const MappedOutput mapped(file, file.size());
  run_rounds(job, [&](std::int64_t /*slot*/, std::int64_t first, std::int64_t last) {
    const std::int64_t offset = start + first * job.row_bytes;
    const std::int64_t bytes = (last - first) * job.row_bytes;
    if (char* const place = mapped.claim(offset, bytes)) {
      fill(first, last, place);
      mapped.release(offset, bytes);
    } else {
      const auto block = std::make_unique_for_overwrite<char[]>(bytes);
      fill(first, last, block.get());
      file.write_at(offset, {block.get(), static_cast<std::size_t>(bytes)});
    }
  });
}

}  // namespace runnel::detail::io
