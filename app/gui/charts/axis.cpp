#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "gui/charts/chart.hpp"

namespace runnel::gui {
namespace {

/// A file may hold any number, and an axis must still have finite ends and few ticks.
constexpr double least_value = 1e-15;
constexpr double greatest_value = 1e15;

std::vector<double> sorted_positive(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !(value > 0); });
  for (double& value : values) value = std::clamp(value, least_value, greatest_value);
  if (values.empty()) values = {1};
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace

float Axis::position(double value) const {
  const double inside = std::isnan(value) ? low : std::clamp(value, low, high);
  return static_cast<float>(logarithmic ? std::log(inside / low) / std::log(high / low)
                                        : (inside - low) / (high - low));
}

Axis linear_axis(std::string title, double largest, const TickWording& wording) {
  constexpr double most_steps = 6;
  constexpr double rounding = 1e-9;
  largest = sorted_positive({largest}).front();
  const double decade = std::pow(10, std::floor(std::log10(largest / most_steps)));
  double step = decade;
  for (const double factor : {2, 5, 10}) {
    if (largest / step > most_steps + rounding) step = factor * decade;
  }
  const int steps = static_cast<int>(std::ceil(largest / step - rounding));
  Axis axis{.title = std::move(title), .high = steps * step};
  for (int index = 0; index <= steps; ++index) {
    axis.ticks.push_back({index * step, wording(index * step)});
  }
  return axis;
}

Axis decade_axis(std::string title, const std::vector<double>& values, const TickWording& wording) {
  constexpr double clearance = 1.25;
  const std::vector<double> sorted = sorted_positive(values);
  const int first = static_cast<int>(std::floor(std::log10(sorted.front() / clearance)));
  Axis axis{.title = std::move(title), .logarithmic = true, .low = std::pow(10, first)};
  // It reaches a second label, and then ends at the first tick past the largest value.
  const double reach = std::max(sorted.back(), std::pow(10, first + 1));
  for (int index = 0; axis.ticks.empty() || axis.high < reach; ++index) {
    const int multiple = 1 + index % 9;
    const int exponent = first + index / 9;
    axis.high = multiple * std::pow(10, exponent);
    axis.ticks.push_back({axis.high, multiple == 1 ? wording(axis.high) : ""});
  }
  return axis;
}

Axis sampled_axis(std::string title, std::vector<double> values, const TickWording& wording) {
  values = sorted_positive(std::move(values));
  const double room = std::pow(std::max(values.back() / values.front(), 2.0), 0.05);
  Axis axis{std::move(title), true, values.front() / room, values.back() * room};
  for (const double value : values) axis.ticks.push_back({value, wording(value)});
  return axis;
}

std::vector<float> spread_labels(std::vector<float> places, float gap, float low, float high) {
  if (gap * static_cast<float>(std::ssize(places) - 1) > high - low) return {};
  std::vector<std::size_t> order(places.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return places[index]; });
  for (const std::size_t index : order) {
    places[index] = std::max(places[index], low);
    low = places[index] + gap;
  }
  std::ranges::reverse(order);
  for (const std::size_t index : order) {
    places[index] = std::min(places[index], high);
    high = places[index] - gap;
  }
  return places;
}

}  // namespace runnel::gui
