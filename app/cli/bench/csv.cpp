// A benchmark as CSV: a row for each result, under the names that the JSON uses.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "cli/bench/report.hpp"
#include "measure/report/report.hpp"

namespace runnel::cli {
namespace {

using measure::BenchReport;
using measure::BenchResult;

/// Each cell with the heading of its column, so that the two cannot fall out of step.
using Cells = std::vector<std::pair<std::string_view, std::string>>;

std::string text_cell(std::string_view text) {
  if (text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string flag_cell(bool value) {
  return value ? "true" : "false";
}

std::string number_cell(std::optional<double> value) {
  return value ? fmt::format("{:.9g}", *value) : "";
}

Cells subject_cells(const BenchReport& report, const BenchResult& result) {
  return {{"started", text_cell(report.started)},
          {"case", text_cell(result.subject.case_name)},
          {"job", text_cell(result.subject.job)},
          {"size", std::to_string(result.subject.size)},
          {"iterations", std::to_string(result.iterations)},
          {"backend", text_cell(to_string(result.subject.backend))},
          {"variant", text_cell(result.subject.variant)},
          {"device", text_cell(result.device.name)},
          {"software", flag_cell(result.device.software)},
          {"verified", flag_cell(result.timing.has_value())},
          {"fault", text_cell(result.fault)}};
}

/// All empty for a wrong result.
Cells timing_cells(const BenchResult& result) {
  const measure::Timing timing = result.timing.value_or(measure::Timing());
  const auto milliseconds = [](double seconds) { return number_cell(1000 * seconds); };
  const auto rate = [&](double amount) {
    return amount > 0 && timing.compute.median > 0 ? number_cell(amount / timing.compute.median)
                                                   : "";
  };
  Cells cells{{"type", text_cell(timing.run.type)},
              {"timer", text_cell(timing.run.timer)},
              {"cold_cache", flag_cell(timing.cold_cache)},
              {"repeats", std::to_string(timing.repeats)},
              {"median_ms", milliseconds(timing.compute.median)},
              {"min_ms", milliseconds(timing.compute.min)},
              {"iqr_ms", milliseconds(timing.compute.iqr)},
              {"setup_ms", milliseconds(timing.phases.setup)},
              {"upload_ms", milliseconds(timing.phases.upload)},
              {"download_ms", milliseconds(timing.phases.download)},
              {"total_ms", milliseconds(timing.total)},
              {"work_unit", text_cell(result.work.unit)},
              {"work_per_second", rate(result.work.count)},
              {"bytes_per_second", rate(result.work.bytes)},
              {"ceiling", text_cell(result.ceiling)},
              {"ceiling_fraction", number_cell(result.ceiling_fraction)}};
  if (!result.timing) {
    for (auto& cell : cells) cell.second.clear();
  }
  return cells;
}

/// Filled only for a shader on a GPU whose CUDA twin ran.
Cells ratio_cells(std::span<const measure::Rung> rungs, const BenchResult& result) {
  const auto rung = std::ranges::find_if(rungs, [&](const measure::Rung& each) {
    return each.gl_compute == &result || each.gl_fragment == &result;
  });
  const BenchResult* const cuda =
      rung == rungs.end() || result.device.software ? nullptr : rung->cuda;
  const auto ratio = time_ratio(&result, cuda);
  const auto hardware =
      ratio ? measure::hardware_of(result.device, cuda->device) : measure::Hardware::unknown;
  const bool is_known = hardware != measure::Hardware::unknown;
  return {{"ratio_to_cuda", number_cell(ratio)},
          {"same_gpu", is_known ? flag_cell(hardware == measure::Hardware::same_gpu) : ""}};
}

Cells change_cells(const measure::Change* change) {
  const BenchResult* const before = change != nullptr ? change->before : nullptr;
  const bool was_timed = before != nullptr && before->timing;
  return {{"old_ms", was_timed ? number_cell(1000 * before->timing->compute.median) : ""},
          {"verdict", change != nullptr ? text_cell(to_string(change->verdict)) : ""}};
}

}  // namespace

std::string csv_text(const BenchReport& report, const measure::Comparison* comparison) {
  const std::vector<measure::Rung> rungs = rungs_of(report);
  const auto line = [&](const BenchResult& result, const measure::Change* change, auto part) {
    std::vector<std::string> words;
    for (const Cells& cells : {subject_cells(report, result), timing_cells(result),
                               ratio_cells(rungs, result), change_cells(change)}) {
      for (const auto& cell : cells) words.emplace_back(cell.*part);
    }
    return fmt::format("{}\n", fmt::join(words, ","));
  };
  std::string text = line({}, nullptr, &Cells::value_type::first);
  for (std::size_t index = 0; index < report.results.size(); ++index) {
    const auto* const change = comparison != nullptr ? &comparison->changes[index] : nullptr;
    text += line(report.results[index], change, &Cells::value_type::second);
  }
  return text;
}

}  // namespace runnel::cli
