// What a chart shows, and where its values, ticks and labels fall, as plain data that knows nothing
// of a window.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runnel::gui {

struct Tick {
  double value = 0;
  std::string label;  ///< With its unit. Empty for a minor tick.
};

struct Axis {
  std::string title;
  bool logarithmic = false;
  double low = 0;
  double high = 1;
  std::vector<Tick> ticks;  ///< In rising order.

  /// From 0 at the low end to 1 at the high end. A value beyond an end stays at that end.
  [[nodiscard]] float position(double value) const;
};

using TickWording = std::function<std::string(double value)>;

/// From zero to the first tick at or above `largest`, in steps of 1, 2 or 5 times a power of ten.
[[nodiscard]] Axis linear_axis(std::string title, double largest, const TickWording& wording);

/// Logarithmic, with a label a decade. The smallest positive value lies clear of the low end,
/// so that its bar has a length.
[[nodiscard]] Axis decade_axis(std::string title, const std::vector<double>& values,
                               const TickWording& wording);

/// Logarithmic, with a tick at each of the positive values and a little room at both ends.
[[nodiscard]] Axis sampled_axis(std::string title, std::vector<double> values,
                                const TickWording& wording);

/// Moves labels from where they would like to be until they are `gap` apart, keeping their order
/// and staying between `low` and `high`. Empty if they cannot all fit.
[[nodiscard]] std::vector<float> spread_labels(std::vector<float> places, float gap, float low,
                                               float high);

using Rgb = std::uint32_t;  ///< As 0xRRGGBB.

/// What the pointer reveals about a mark.
struct Details {
  std::string title;
  std::vector<std::pair<std::string, std::string>> facts;
};

struct LegendEntry {
  enum class Symbol { filled, outlined, diamond };

  std::string label;
  std::vector<Rgb> colours;  ///< Several share the symbol in stripes.
  Symbol symbol = Symbol::filled;
};

struct Segment {
  double length = 0;
  Rgb colour = 0;
};

enum class Standing { verified, wrong, skipped };

struct Bar {
  std::string name;
  Standing standing = Standing::verified;
  std::vector<Segment> segments;  ///< Laid end to end. None where there is nothing to measure.
  std::optional<double> diamond;  ///< A second value on the same axis.
  bool outlined = false;
  std::string text;    ///< After the bar: its value, or why it has none.
  std::string remark;  ///< After the text, and fainter.
  Details details;
};

struct BarGroup {
  std::string label;
  std::string caption;
  std::vector<Bar> bars;
  std::string aside;  ///< One figure for the whole group, in a column of its own.
  std::string aside_caption;
};

/// Bars run across, and groups down.
struct BarChart {
  Axis axis;
  std::vector<BarGroup> groups;
  std::string aside_title;  ///< Empty if no group has an aside.
  std::vector<LegendEntry> legend;
};

struct LinePoint {
  double x = 0;
  double y = 0;
  Details details;
};

struct Line {
  std::string label;
  Rgb colour = 0;
  bool outlined = false;  ///< Dashed, through hollow points.
  std::vector<LinePoint> points;
};

struct LineChart {
  Axis x;
  Axis y;
  std::vector<Line> lines;
  std::vector<LegendEntry> legend;
};

}  // namespace runnel::gui
