// Reads back the JSON of a benchmark, so that a run can be shown on a machine that did not make it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "measure/bench/bench.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {

struct StoredRun {
  BenchReport report;
  /// The object as it was recorded, with its own version and any fields that `report` has no place
  /// for, but without the verdicts of a comparison.
  std::string json;
};

/// Unknown fields are ignored, and all but those that identify and time a result may be absent.
/// Throws InputError, beginning with `name`, if the text is no report or has a newer schema.
[[nodiscard]] StoredRun parse_stored_run(std::string_view text, const std::string& name);

/// "-" is standard input.
[[nodiscard]] StoredRun read_stored_run(const std::filesystem::path& path,
                                        const Monitor& monitor = {});

}  // namespace runnel::detail::measure
