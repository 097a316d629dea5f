#include "io/graphs/vertex_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <unordered_map>
#include <utility>

#include "io/bytes/text.hpp"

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

/// Numbers keys that lie far apart, in an open-addressed table that is at most half full.
std::vector<std::int32_t> number_scattered(std::span<Edge> edges) {
  struct Slot {
    std::int32_t key = 0;
    std::int32_t place = -1;
  };
  std::vector<std::int32_t> keys;
  std::vector<Slot> slots(64);
  const auto slot_of = [&](std::int32_t key) -> Slot& {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    std::size_t at = (golden_ratio * key) >> (std::countl_zero(slots.size()) + 1);
    while (slots[at].place >= 0 && slots[at].key != key) at = (at + 1) & (slots.size() - 1);
    return slots[at];
  };
  for_each_end(edges, [&](std::int32_t& end) {
    Slot& slot = slot_of(end);
    if (slot.place < 0) {
      slot = {end, static_cast<std::int32_t>(keys.size())};
      keys.push_back(end);
    }
    end = slot.place;
    if (2 * keys.size() <= slots.size()) return;
    for (const Slot& old : std::exchange(slots, std::vector<Slot>(2 * slots.size()))) {
      if (old.place >= 0) slot_of(old.key) = old;
    }
  });
  return keys;
}

/// Numbers the keys in order of appearance, and gives the key of each number.
std::vector<std::int32_t> number_by_appearance(std::span<Edge> edges) {
  const auto range = key_range(edges);
  if (range.second - range.first >= 8 * std::ssize(edges)) return number_scattered(edges);
  std::vector<std::int32_t> keys;
  std::vector<std::int32_t> places_from_one(range.second - range.first + 1);
  for_each_end(edges, [&](std::int32_t& end) {
    std::int32_t& place = places_from_one[end - range.first];
    if (place == 0) {
      keys.push_back(end);
      place = static_cast<std::int32_t>(keys.size());
    }
    end = place - 1;
  });
  return keys;
}

bool is_whole(std::string_view label) {
  if (label.starts_with('-') || label.starts_with('+')) label.remove_prefix(1);
  return !label.empty() && std::ranges::all_of(label, is_digit);
}

/// The plain digits of a whole number that is written with a decimal mark or an exponent.
std::optional<std::string> plain_digits(std::string_view label) {
  const std::string_view digits = label.substr(label.starts_with('-') ? 1 : 0);
  const bool is_padded = digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]);
  if (digits.empty() || !is_digit(digits.front()) || !is_digit(digits.back()) || is_padded ||
      is_whole(label))
    return std::nullopt;
  const double value = parse_number(label).value_or(0.5);
  if (value != std::trunc(value) || std::abs(value) >= 0x1p53) return std::nullopt;
  return std::to_string(static_cast<std::int64_t>(value));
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

/// Renumbers the vertices in the order of their values, with `less` for those that are equal, and
/// gives the old number of each.
template <typename Value, typename Less>
std::vector<std::int32_t> sort_vertices(std::span<Edge> edges, const std::vector<Value>& values,
                                        Less less) {
  std::vector<std::pair<Value, std::int32_t>> ranked;
  ranked.reserve(values.size());
  for (const Value value : values) ranked.emplace_back(value, ranked.size());
  std::ranges::stable_sort(ranked, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : less(a.second, b.second);
  });
  std::vector<std::int32_t> order(values.size());
  std::vector<std::int32_t> places(values.size());
  for (std::int32_t place = 0; place < std::ssize(order); ++place) {
    order[place] = ranked[place].second;
    places[order[place]] = place;
  }
  for_each_end(edges, [&](std::int32_t& end) { end = places[end]; });
  return order;
}

/// For labels that are all their own keys. An unbroken run of them needs no strings.
Vertices sort_plain_numbers(std::span<Edge> edges, const std::vector<std::int32_t>& keys) {
  const std::vector<std::int32_t> order = sort_vertices(edges, keys, std::less());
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

std::int32_t VertexLabels::add_name(const Request& request, const Lines& lines) {
  if (!is_printable(request.label)) {
    lines.fail(fmt::format("the label {} holds a control character", excerpt(request.label)));
  }
  return table_.add(request.label, request.hash);
}

void VertexLabels::merge_spellings(std::span<Edge> edges, LabelKind kind, const Lines& lines) {
  const std::vector<std::string>& names = table_.names();
  const auto is_respelt = [](const std::string& name) { return plain_digits(name).has_value(); };
  if (kind == LabelKind::text || std::ranges::none_of(names, is_respelt)) return;

  VertexLabels merged;
  std::vector<std::int32_t> keys;
  std::unordered_map<std::int32_t, const std::string*> spellings;
  std::optional<std::array<std::string, 2>> clash;
  bool are_all_whole = true;
  for (const std::string& name : names) {
    const std::optional<std::string> digits = plain_digits(name);
    keys.push_back(merged.key_of(digits.value_or(name), lines));
    const auto [first, is_new] = spellings.emplace(keys.back(), &name);
    if (!is_new && !clash) clash = {*first->second, name};
    // 1.000 may as well be a thousand.
    const bool may_be_grouped =
        name.size() > 4 && name.find_last_of(".,") == name.size() - 4 && name.ends_with("000");
    are_all_whole = are_all_whole && (digits ? !may_be_grouped : is_whole(name));
  }
  for_each_end(edges, [&](std::int32_t key) {
    if (!clash && key >= 0 && spellings.contains(key))
      clash = {std::to_string(key), *spellings.at(key)};
  });

  if (kind == LabelKind::automatic && !clash) return;
  if (kind == LabelKind::automatic && !are_all_whole) {
    lines.file().fail(fmt::format("the labels {} and {} could be one vertex or two",
                                  excerpt(clash->front()), excerpt(clash->back())),
                      {{"labels", "numbers"}, {"labels", "text"}});
  }
  for_each_end(edges, [&](std::int32_t& key) { key = key < 0 ? keys[~key] : key; });
  *this = std::move(merged);
}

Vertices VertexLabels::number_vertices(std::span<Edge> edges) const {
  const std::vector<std::int32_t> keys = number_by_appearance(edges);
  const std::vector<std::string>& names = table_.names();
  if (names.empty()) return sort_plain_numbers(edges, keys);

  std::vector<std::string> labels;
  labels.reserve(keys.size());
  for (const std::int32_t key : keys) labels.push_back(key < 0 ? names[~key] : std::to_string(key));
  if (!std::ranges::all_of(names, is_whole)) return {std::ssize(keys), std::move(labels)};

  Vertices vertices{.count = std::ssize(keys)};
  std::vector<double> values;
  values.reserve(labels.size());
  for (const std::string& label : labels) values.push_back(parse_number(label).value_or(0));
  const auto less = [&](auto a, auto b) { return is_less(labels[a], labels[b]); };
  for (const std::int32_t old : sort_vertices(edges, values, less)) {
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
