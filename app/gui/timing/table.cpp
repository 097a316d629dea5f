#include "gui/timing/table.hpp"

#include <algorithm>
#include <tuple>

#include "gui/timing/description.hpp"
#include "gui/widgets/backends.hpp"
#include "gui/widgets/wording.hpp"

namespace runnel::gui {
namespace {

TableRow row_of(const measure::BenchResult& result) {
  TableRow row{&result};
  auto& [name, backend, variant, median, fastest, range, runs, total, ceiling, check] = row.cells;
  name = {case_title(result), result.subject.size};
  backend = {backend_title(result.subject.backend)};
  variant = {result.subject.variant};
  check = {result.timing ? "verified" : "wrong"};
  if (!result.timing) return row;

  const auto time = [](double seconds) { return TableCell{time_text(seconds), seconds}; };
  const measure::Timing& timing = *result.timing;
  median = time(timing.compute.median);
  runs = {grouped(timing.repeats), timing.repeats};
  if (timing.repeats > 1) {
    fastest = time(timing.compute.min);
    range = time(timing.compute.iqr);
  }
  if (timing.total > 0) total = time(timing.total);
  if (const auto share = result.ceiling_fraction) ceiling = {percentage(*share), share};
  return row;
}

}  // namespace

std::vector<TableRow> table_rows(const measure::BenchReport& report) {
  std::vector<TableRow> rows(report.results.size());
  std::ranges::transform(report.results, rows.begin(), row_of);
  return rows;
}

void sort_rows(std::vector<TableRow>& rows, std::size_t column, bool descending) {
  std::ranges::stable_sort(rows, [&](const TableRow& one, const TableRow& other) {
    const TableCell& left = one.cells.at(column);
    const TableCell& right = other.cells.at(column);
    if (left.text.empty() != right.text.empty()) return right.text.empty();
    const auto order = std::tie(left.number, left.text) <=> std::tie(right.number, right.text);
    return descending ? order > 0 : order < 0;
  });
}

}  // namespace runnel::gui
