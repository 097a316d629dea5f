#include "io/vertex_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "io/text.hpp"

namespace runnel::detail::io {
namespace {

template <typename Visitor>
void for_each_end(std::span<Edge> edges, Visitor visitor) {
  for (Edge& edge : edges) {
    visitor(edge.source);
    visitor(edge.target);
  }
}

/// The least and the greatest key, of no edges (1, 0).
std::pair<std::int64_t, std::int64_t> key_range(std::span<Edge> edges) {
  if (edges.empty()) return {1, 0};
  std::int32_t least = edges.front().source;
  std::int32_t greatest = least;
  for_each_end(edges, [&](std::int32_t key) {
    least = std::min(least, key);
    greatest = std::max(greatest, key);
  });
  return {least, greatest};
}

/// Numbers the keys in order of appearance, and gives the key of each number.
std::vector<std::int32_t> number_by_appearance(std::span<Edge> edges) {
  std::vector<std::int32_t> keys;
  const auto renumber = [&](std::int32_t& end, std::int32_t& place_from_one) {
    if (place_from_one == 0) {
      keys.push_back(end);
      place_from_one = static_cast<std::int32_t>(keys.size());
    }
    end = place_from_one - 1;
  };
  const auto range = key_range(edges);
  if (range.second - range.first < 8 * std::ssize(edges)) {
    std::vector<std::int32_t> places(range.second - range.first + 1);
    for_each_end(edges, [&](std::int32_t& end) { renumber(end, places[end - range.first]); });
  } else {
    std::unordered_map<std::int32_t, std::int32_t> places;
    for_each_end(edges, [&](std::int32_t& end) { renumber(end, places[end]); });
  }
  return keys;
}

bool is_whole(std::string_view label) {
  if (label.starts_with('-') || label.starts_with('+')) label.remove_prefix(1);
  return !label.empty() && std::ranges::all_of(label, is_digit);
}

/// Orders whole numbers of any length.
bool is_less(std::string_view left, std::string_view right) {
  const auto magnitude = [](std::string_view number) {
    number.remove_prefix(std::min(number.find_first_not_of("+-0"), number.size()));
    return std::pair(number.size(), number);
  };
  const bool negative = left.starts_with('-');
  if (negative != right.starts_with('-')) return negative;
  return negative ? magnitude(right) < magnitude(left) : magnitude(left) < magnitude(right);
}

/// Renumbers the vertices in the order of `less`, and gives the old number of each.
template <typename Less>
std::vector<std::int32_t> sort_vertices(std::span<Edge> edges, std::size_t count, Less less) {
  std::vector<std::int32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, less);
  std::vector<std::int32_t> places = order;
  for (std::int32_t place = 0; place < std::ssize(order); ++place) places[order[place]] = place;
  for_each_end(edges, [&](std::int32_t& end) { end = places[end]; });
  return order;
}

/// For labels that are all their own keys. An unbroken run of them needs no strings.
Vertices sort_plain_numbers(std::span<Edge> edges, const std::vector<std::int32_t>& keys) {
  const std::vector<std::int32_t> order =
      sort_vertices(edges, keys.size(), [&](auto a, auto b) { return keys[a] < keys[b]; });
  Vertices vertices{.count = std::ssize(keys)};
  if (keys.empty()) return vertices;
  if (keys[order.back()] - keys[order.front()] == vertices.count - 1) {
    vertices.first_label = keys[order.front()];
    return vertices;
  }
  vertices.labels.reserve(keys.size());
  for (const std::int32_t old : order) vertices.labels.push_back(std::to_string(keys[old]));
  return vertices;
}

}  // namespace

std::size_t VertexLabels::slot_of(std::string_view name) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(name) & mask;
  while (slots_[slot] != 0 && names_[~slots_[slot]] != name) slot = (slot + 1) & mask;
  return slot;
}

std::int32_t VertexLabels::key_of_name(std::string_view name, const Lines& lines) {
  const std::size_t slot = slot_of(name);
  if (slots_[slot] != 0) return slots_[slot];
  if (name.empty()) lines.fail("an end of the edge is missing");
  if (!is_printable(name)) {
    lines.fail(
        fmt::format("the label {} is not plain UTF-8 text; save the file as UTF-8", excerpt(name)));
  }
  const std::int32_t key = ~static_cast<std::int32_t>(names_.size());
  names_.emplace_back(name);
  slots_[slot] = key;
  if (2 * names_.size() > slots_.size()) {
    slots_.assign(2 * slots_.size(), 0);
    for (std::int32_t place = 0; place < std::ssize(names_); ++place) {
      slots_[slot_of(names_[place])] = ~place;
    }
  }
  return key;
}

Vertices VertexLabels::number_vertices(std::span<Edge> edges) const {
  const std::vector<std::int32_t> keys = number_by_appearance(edges);
  if (names_.empty()) return sort_plain_numbers(edges, keys);

  std::vector<std::string> labels;
  labels.reserve(keys.size());
  for (const std::int32_t key : keys)
    labels.push_back(key < 0 ? names_[~key] : std::to_string(key));
  if (!std::ranges::all_of(names_, is_whole)) return {std::ssize(keys), std::move(labels)};

  Vertices vertices{.count = std::ssize(keys)};
  const auto less = [&](auto a, auto b) { return is_less(labels[a], labels[b]); };
  for (const std::int32_t old : sort_vertices(edges, keys.size(), less)) {
    vertices.labels.push_back(std::move(labels[old]));
  }
  return vertices;
}

std::optional<Vertices> VertexLabels::number_declared(std::span<Edge> edges,
                                                      std::int64_t count) const {
  const auto [least, greatest] = key_range(edges);
  const std::int32_t first = least == 0 ? 0 : 1;
  if (least < 0 || greatest - first >= count || count > most_vertices) return std::nullopt;
  for_each_end(edges, [&](std::int32_t& end) { end -= first; });
  return Vertices{.count = count, .first_label = first};
}

}  // namespace runnel::detail::io
