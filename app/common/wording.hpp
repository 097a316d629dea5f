// Numbers, times, lists and graphs as people read them, in words that all front ends share.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runnel/context.hpp"
#include "runnel/io.hpp"
#include "runnel/job.hpp"

namespace runnel::inline wording {

/// "a, b or c".
[[nodiscard]] std::string alternatives(std::span<const std::string> words);

/// "1,234,567".
[[nodiscard]] std::string grouped(std::int64_t count);
/// "1 vertex" or "3,353 vertices".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view one, std::string_view many);

/// A whole number in full, and any other in the fewest digits that read back the same.
[[nodiscard]] std::string shortest_digits(double value, bool is_float64 = true);

/// A measured time: "0.42 ms", "310 ms" or "9.80 s".
[[nodiscard]] std::string duration(double seconds);
/// An estimated time: "8 s", "3 min 20 s" or "2 h 5 min".
[[nodiscard]] std::string rough_duration(double seconds);

/// The phases as people see them. Nothing crosses a bus on the cpu: there the upload is a part of
/// setting up and the download of computing, and each is given as 0.
[[nodiscard]] PhaseSeconds shown_phases(Backend backend, const PhaseSeconds& seconds);

/// The device's name, with a note if it is a software renderer.
[[nodiscard]] std::string device_title(const DeviceInfo& device);

/// A user's text, with the control characters that a terminal would act on shown as "\x1b".
[[nodiscard]] std::string printable(std::string_view text);

/// A number's digits, with commas in its whole part: "-1,234.5678". Other text stays as it is.
[[nodiscard]] std::string with_commas(std::string number);
/// "512 B", "3.4 kB" or "1.2 GB".
[[nodiscard]] std::string byte_size(std::int64_t bytes);
/// From a share of 1: "<0.1%", "0.4%" or "87%".
[[nodiscard]] std::string percentage(double share);
/// With a capital first letter.
[[nodiscard]] std::string capitalized(std::string_view words);

/// "3,353 vertices, 8,870 edges".
[[nodiscard]] std::string graph_size_text(const Graph& graph);
/// "undirected (as the file says)".
[[nodiscard]] std::string direction_text(const Graph& graph, const ReadRecord& record);
/// "dimacs, 2 lines skipped".
[[nodiscard]] std::string format_text(const ReadRecord& record);

struct TitledText {
  std::string title;
  std::string text;
};

/// Which columns were used, or that there are no weights. Both parts are empty if neither applies.
[[nodiscard]] TitledText columns_text(const ReadRecord& record);

}  // namespace runnel::inline wording
