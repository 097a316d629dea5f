#include "gui/timing/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "gui/timing/description.hpp"
#include "gui/widgets/backends.hpp"
#include "gui/widgets/wording.hpp"

namespace runnel::gui {
namespace {

using measure::BenchResult;

bool has_point(const BenchResult& result) {
  return result.timing && result.subject.size > 0 && result.timing->compute.median > 0;
}

/// Sorts the points, and tells each how steeply the line rises to it.
void add_slopes(Line& line) {
  std::ranges::stable_sort(line.points, {}, &LinePoint::x);
  for (std::size_t index = 1; index < line.points.size(); ++index) {
    const LinePoint& before = line.points[index - 1];
    LinePoint& point = line.points[index];
    if (point.x == before.x) continue;
    const double slope = std::log(point.y / before.y) / std::log(point.x / before.x);
    point.details.facts.emplace_back(
        "Slope", fmt::format("size to the power {:.2f}, from {:.0f}", slope, before.x));
  }
}

}  // namespace

std::vector<std::string> swept_workloads(const Run& run, const Run* overlay) {
  std::map<std::string, std::int64_t> first_sizes;
  std::vector<std::string> titles;
  for (const Run* source : {&run, overlay}) {
    if (source == nullptr) continue;
    for (const BenchResult& result : source->report.results) {
      if (!has_point(result)) continue;
      const auto first = first_sizes.emplace(workload_title(result), result.subject.size).first;
      if (first->second != result.subject.size) add_once(titles, first->first);
    }
  }
  return titles;
}

LineChart sweep_chart(const Run& run, const Run* overlay, const std::string& workload) {
  LineChart chart;
  std::vector<double> sizes;
  std::vector<double> times;
  std::vector<Backend> backends;
  for (const Run* source : {&run, overlay}) {
    if (source == nullptr) continue;
    for (const BenchResult& result : source->report.results) {
      if (!has_point(result) || workload_title(result) != workload) continue;
      const Line wanted{result.subject.variant, backend_colour(result.subject.backend),
                        source != &run};
      auto line = std::ranges::find_if(chart.lines, [&](const Line& known) {
        return known.label == wanted.label && known.colour == wanted.colour &&
               known.outlined == wanted.outlined;
      });
      if (line == chart.lines.end()) line = chart.lines.insert(line, wanted);
      sizes.push_back(static_cast<double>(result.subject.size));
      times.push_back(result.timing->compute.median);
      backends.push_back(result.subject.backend);
      line->points.push_back({sizes.back(), times.back(), describe(result, *source)});
    }
  }
  std::ranges::for_each(chart.lines, add_slopes);
  chart.x = sampled_axis("Size on a log scale: vertices, or the side of the input", sizes,
                         [](double size) { return grouped(std::llround(size)); });
  chart.y = decade_axis("Median compute time on a log scale", times, round_time_text);
  chart.legend = backend_legend(backends);
  if (std::ranges::any_of(chart.lines, &Line::outlined)) chart.legend.push_back(overlay_legend());
  return chart;
}

}  // namespace runnel::gui
