// What every method offers: the rows of a table, in bands.
#pragma once

#include <algorithm>

#include "paths/numbers/numbers.hpp"

namespace runnel::detail::apsp {

enum class Rows {
  kept,
  streamed,
  summarized,
  listed,  ///< Only the pairs within reach are wanted.
};

/// What becomes of a table.
struct Use {
  Rows rows = Rows::kept;
  bool is_fetched = true;    ///< Whether the host reads every entry.
  std::int64_t nearest = 0;  ///< As in PathQuery.
};

/// An entry of a row that is listed.
struct Listed {
  double distance = 0;
  std::int32_t column = 0;

  friend auto operator<=>(const Listed&, const Listed&) = default;
};

/// Adds the entries as they are or, unless it is 0, only the `nearest` so many in order.
inline void add_row(ReachedRows& rows, std::span<Listed> entries, std::int64_t nearest) {
  if (nearest > 0) {
    const auto last = entries.begin() + std::min(nearest, std::ssize(entries));
    std::partial_sort(entries.begin(), last, entries.end());
    entries = {entries.begin(), last};
  }
  for (const Listed& entry : entries) {
    rows.columns.push_back(entry.column);
    rows.distances.push_back(entry.distance);
  }
  rows.starts.push_back(std::ssize(rows.columns));
}

/// A method that is under way on one graph.
class Solver {
 public:
  Solver() = default;
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  virtual ~Solver() = default;

  /// Gives every row of a table in order, in at least one band, and in just one if the rows are to
  /// be kept. The first table is the one that was planned for.
  virtual void yield(const Table& table, const BandTaker& take) = 0;
  /// Adds up the planned table in place of yielding it, if it has a quicker way than by bands.
  virtual bool total(Totals& /*totals*/) { return false; }
  /// Lists the planned table's pairs within reach, in whole units, if it can without whole rows.
  virtual bool list(const ReachedTaker& /*take*/) { return false; }

  /// Whether the last table needs float64.
  [[nodiscard]] bool is_float64() const { return is_float64_; }
  [[nodiscard]] const RunRecord& record() const { return run_; }
  [[nodiscard]] double seconds() const {
    return run_.seconds.setup + run_.seconds.upload + run_.seconds.compute + run_.seconds.download;
  }

 protected:
  RunRecord run_;
  bool is_float64_ = false;
};

}  // namespace runnel::detail::apsp
