// What every method offers: the rows of a table, in bands.
#pragma once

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
  bool is_fetched = true;  ///< Whether the host reads every entry.
};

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
