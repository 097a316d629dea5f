#include "common/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "io/bytes/text.hpp"

namespace runnel::inline wording {

std::string alternatives(std::span<const std::string> words) {
  if (words.size() < 2) return words.empty() ? "" : words.front();
  return fmt::format("{} or {}", fmt::join(words.first(words.size() - 1), ", "), words.back());
}

std::string grouped(std::int64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

std::string counted(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", grouped(count), count == 1 ? one : many);
}

std::string shortest_digits(double value, bool is_float64) {
  // Above this every double is whole, and its last digits mean nothing.
  constexpr double exact_limit = 0x1p53;
  if (std::abs(value) <= exact_limit && value == std::trunc(value)) {
    return std::to_string(static_cast<std::int64_t>(value));
  }
  return is_float64 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

std::string duration(double seconds) {
  if (seconds < 0.01) return fmt::format("{:.2f} ms", 1000 * seconds);
  if (seconds < 1) return fmt::format("{:.0f} ms", 1000 * seconds);
  return fmt::format("{:.2f} s", seconds);
}

std::string rough_duration(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::ceil(std::min(seconds, 1e9)));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

PhaseSeconds shown_phases(Backend backend, const PhaseSeconds& seconds) {
  if (backend != Backend::cpu) return seconds;
  return {.setup = seconds.setup + seconds.upload, .compute = seconds.compute + seconds.download};
}

std::string device_title(const DeviceInfo& device) {
  return device.software ? device.name + ", a software renderer" : device.name;
}

std::string printable(std::string_view text) {
  return detail::io::escape_controls(text);
}

std::string with_commas(std::string number) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  std::size_t end = std::min(number.find_first_not_of("0123456789", first), number.size());
  while (end > first + 3) number.insert(end -= 3, 1, ',');
  return number;
}

std::string byte_size(std::int64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes) / 1000;
  const char* prefix = "kMGTPE";
  for (; size >= 999.5; size /= 1000) ++prefix;
  return fmt::format("{:.{}f} {}B", size, size < 9.95 ? 1 : 0, *prefix);
}

std::string percentage(double share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0995 ? 1 : 0);
}

std::string capitalized(std::string_view words) {
  std::string result(words);
  if (!result.empty()) {
    result.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(result.front())));
  }
  return result;
}

std::string graph_size_text(const Graph& graph) {
  return fmt::format("{}, {}", counted(graph.vertex_count(), "vertex", "vertices"),
                     counted(graph.edge_count(), "edge", "edges"));
}

std::string direction_text(const Graph& graph, const ReadRecord& record) {
  std::string text = graph.directed() ? "directed" : "undirected";
  if (!record.direction_reason.empty()) text += fmt::format(" ({})", record.direction_reason);
  return text;
}

std::string format_text(const ReadRecord& record) {
  std::string text(to_string(record.format));
  if (record.skipped_lines > 0) {
    text += fmt::format(", {} skipped", counted(record.skipped_lines, "line", "lines"));
  }
  return text;
}

TitledText columns_text(const ReadRecord& record) {
  const std::string weight =
      record.weighted ? fmt::format("weight '{}'", record.weight_column) : "every edge counts 1";
  if (record.source_column.empty()) {
    return record.weighted ? TitledText{} : TitledText{"Weights", weight};
  }
  std::string text = fmt::format("source '{}', target '{}', {}", record.source_column,
                                 record.target_column, weight);
  if (!record.direction_column.empty())
    text += fmt::format(", direction '{}'", record.direction_column);
  return {"Columns", text};
}

}  // namespace runnel::inline wording
