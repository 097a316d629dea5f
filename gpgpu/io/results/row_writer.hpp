// Turns rows into bytes on many threads, and writes them in order.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "io/results/output_file.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::io {

struct RowJob {
  std::int64_t rows = 0;
  std::int64_t row_bytes = 0;  ///< Exact for write_fixed_rows, and otherwise a guess.
  int threads = 0;
  Monitor monitor;
};

/// In memory-backed storage, most of writing is finding pages. These threads do that beforehand,
/// while a GPU starts and solves, until they are dropped.
[[nodiscard]] std::vector<std::jthread> back_with_pages(OutputFile& file, double least_bytes,
                                                        int threads);

/// `append` adds the rows from `first` up to `last` to `bytes`. Any thread may call it.
void write_rows(
    OutputFile& file, const RowJob& job,
    const std::function<void(std::int64_t first, std::int64_t last, std::string& bytes)>& append);

/// For rows of one size, which can go to their places in any order. `fill` stores the rows from
/// `first` up to `last` at `bytes`. Any thread may call it.
void write_fixed_rows(
    OutputFile& file, const RowJob& job,
    const std::function<void(std::int64_t first, std::int64_t last, char* bytes)>& fill);

}  // namespace runnel::detail::io
