#include "gui/distances/coordinates.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numbers>

#include "gui/shell/folder.hpp"
#include "io/tables/column_names.hpp"

namespace runnel::gui {
namespace {

/// Empty for a pipe, which can be read only once.
std::vector<std::string> first_line_cells(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return {};
  std::string line(1024, '\n');
  std::ifstream(file).read(line.data(), std::ssize(line) - 1);
  line.resize(line.find_first_of("\r\n"));
  const std::string_view separators = line.find(',') == std::string::npos ? " \t;" : ",";
  std::vector<std::string> cells(1);
  for (const char letter : line) {
    if (separators.find(letter) == std::string_view::npos) {
      cells.back() += letter;
    } else {
      cells.emplace_back();
    }
  }
  return cells;
}

/// The length of a unit of x in units of y: the cosine of the latitude for what are plainly
/// degrees, or DIMACS's millionths of one, and otherwise 1.
double unit_of_x(const std::vector<Point>& known) {
  Point low = known.front();
  Point high = low;
  bool whole = true;
  for (const Point& point : known) {
    low = glm::min(low, point);
    high = glm::max(high, point);
    whole = whole && point == glm::floor(point);
  }
  const double degree = whole ? 1e6 : 1;
  const Point farthest = glm::max(glm::abs(low), glm::abs(high)) / degree;
  const double latitude = (low.y + high.y) / 2 / degree;
  // A drawing starts at its origin or lies round it. Metres and feet stay below 20 million.
  const bool is_off_origin =
      glm::length(glm::clamp(Point(0), low, high)) > glm::length(high - low) / 4;
  const bool are_degrees =
      farthest.x <= 180 && farthest.y <= 90 && is_off_origin && (!whole || std::abs(latitude) > 20);
  return are_degrees ? std::cos(latitude * std::numbers::pi / 180) : 1;
}

bool has_place(Point point) {
  return !std::isnan(point.x);
}

/// Works outwards from the vertices that have places. Each of the others goes to the middle of its
/// placed neighbours, and a step aside so that it hides none of them.
void place_among_neighbours(std::vector<Point>& points, const Skeleton& skeleton) {
  constexpr double step = 0.015;
  constexpr double turn = 2.4;  // Radians from one vertex's step to the next one's.
  std::vector<std::vector<std::int32_t>> neighbours(points.size());
  for (const Edge& link : skeleton.links) {
    neighbours[link.source].push_back(link.target);
    neighbours[link.target].push_back(link.source);
  }
  std::vector<std::int32_t> queue;
  for (std::int32_t vertex = 0; vertex < std::ssize(points); ++vertex) {
    if (has_place(points[vertex])) queue.push_back(vertex);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const std::int32_t vertex : neighbours[queue[next]]) {
      if (has_place(points[vertex])) continue;
      Point sum(0);
      double count = 0;
      for (const std::int32_t other : neighbours[vertex]) {
        if (!has_place(points[other])) continue;
        sum += points[other];
        ++count;
      }
      points[vertex] = sum / count + step * Point(std::cos(turn * vertex), std::sin(turn * vertex));
      queue.push_back(vertex);
    }
  }
}

/// For components in which no vertex has a place.
void place_in_rows_below(std::vector<Point>& points, const Skeleton& skeleton) {
  double bottom = 0;
  for (const Point& point : points) bottom = std::fmax(bottom, point.y);
  const auto left = static_cast<double>(points.size() - std::ranges::count_if(points, has_place));
  const double columns = std::max(25.0, std::ceil(2 * std::sqrt(left)));
  double count = 0;
  for (const std::vector<std::int64_t>& component : skeleton.components) {
    for (const std::int64_t vertex : component) {
      if (has_place(points[vertex])) continue;
      const Point cell(std::fmod(count, columns), std::floor(count / columns) + 2);
      points[vertex] = Point(0, bottom) + cell / columns;
      ++count;
    }
  }
}

}  // namespace

bool holds_coordinates(const std::filesystem::path& file) {
  if (is_of_type(file.string(), {"", {".co", "_node.tntp", "_nodes.tntp"}})) return true;
  const std::vector<std::string> cells = first_line_cells(file);
  const auto names = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(cells, [&](const std::string& cell) {
      return std::ranges::any_of(
          words, [&](std::string_view word) { return detail::io::has_word(cell, word); });
    });
  };
  const bool has_axes =
      (names({"lon", "lng", "long", "longitude"}) && names({"lat", "latitude"})) ||
      (names({"x", "easting"}) && names({"y", "northing"}) &&
       names({"node", "vertex", "id", "osmid", "label", "name"}));
  return has_axes && !detail::io::names_both_ends(cells);
}

std::vector<Point> map_of(std::span<const Position> coordinates, const Skeleton& skeleton) {
  std::vector<Point> known;
  for (const Position& position : coordinates) {
    if (!std::isnan(position.x)) known.emplace_back(position.x, position.y);
  }
  const Point scale(unit_of_x(known), -1);
  for (Point& point : known) point *= scale;
  fit_in_unit_square(known);
  if (known.size() == coordinates.size()) return known;

  std::vector<Point> points;
  points.reserve(coordinates.size());
  auto next = known.begin();
  for (const Position& position : coordinates) {
    points.push_back(std::isnan(position.x) ? Point(position.x) : *next++);
  }
  place_among_neighbours(points, skeleton);
  place_in_rows_below(points, skeleton);
  fit_in_unit_square(points);
  return points;
}

}  // namespace runnel::gui
