// From the labels in an edge list to vertex numbers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/bytes/lines.hpp"
#include "io/bytes/numbers.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {

/// Numbers names from 0 as they are added. A large table waits for memory far longer than it
/// computes, so a slot holds a short name itself, and can be fetched well before it is needed.
class NameTable {
 public:
  [[nodiscard]] static std::uint32_t hash_of(std::string_view name) {
    return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
  }

  void prefetch(std::uint32_t hash) const {
    __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
  }

  [[nodiscard]] std::optional<std::int32_t> find(std::string_view name, std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t place = hash & mask; slots_[place].number >= 0; place = (place + 1) & mask) {
      const Slot& slot = slots_[place];
      if (slot.hash != hash) continue;
      const std::string_view held = slot.size > 0 ? std::string_view(slot.text.data(), slot.size)
                                                  : std::string_view(names_[slot.number]);
      if (held == name) return slot.number;
    }
    return std::nullopt;
  }

  /// Takes a name that is not there yet.
  std::int32_t add(std::string_view name, std::uint32_t hash) {
    Slot slot{.hash = hash, .number = static_cast<std::int32_t>(names_.size())};
    if (name.size() <= slot.text.size()) {
      slot.size = static_cast<std::uint8_t>(name.copy(slot.text.data(), name.size()));
    }
    names_.emplace_back(name);
    if (2 * names_.size() > slots_.size()) {
      for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (old.number >= 0) insert(old);
      }
    }
    insert(slot);
    return slot.number;
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  struct alignas(32) Slot {
    std::uint32_t hash = 0;
    std::int32_t number = -1;  ///< Negative in a free slot.
    std::uint8_t size = 0;     ///< 0 for a name that is too long for `text`.
    std::array<char, 23> text{};
  };

  void insert(const Slot& slot) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t place = slot.hash & mask;
    while (slots_[place].number >= 0) place = (place + 1) & mask;
    slots_[place] = slot;
  }

  std::vector<std::string> names_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);  ///< Open-addressed, and at most half full.
};

/// Vertices in their final order, labelled as in GraphOptions.
struct Vertices {
  std::int64_t count = 0;
  std::vector<std::string> labels;
  std::int64_t first_label = 0;
};

/// The order of the vertices is known only at the end of the file, so until then each label has a
/// key. Most files use small whole numbers, which are their own keys and need no look-up. Any other
/// label is a name, and its key is the complement of its place among the names.
class VertexLabels {
 public:
  /// A label whose key has been asked for.
  struct Request {
    std::string_view label;
    std::int32_t number = -1;  ///< Negative for a name.
    std::uint32_t hash = 0;
  };

  /// Starts to fetch what key_of will need, so other work is best done in between.
  [[nodiscard]] Request request(std::string_view label) const {
    const std::optional<std::int64_t> number = parse_count(label);
    if (number && *number <= most_vertices && (label.front() != '0' || label.size() == 1)) {
      return {label, static_cast<std::int32_t>(*number)};
    }
    const std::uint32_t hash = NameTable::hash_of(label);
    table_.prefetch(hash);
    return {.label = label, .hash = hash};
  }

  /// Fails at the current line for a label that is not text.
  [[nodiscard]] std::int32_t key_of(const Request& request, const Lines& lines) {
    if (request.number >= 0) return request.number;
    const std::optional<std::int32_t> place = table_.find(request.label, request.hash);
    return ~(place ? *place : add_name(request, lines));
  }
  [[nodiscard]] std::int32_t key_of(std::string_view label, const Lines& lines) {
    return key_of(request(label), lines);
  }

  [[nodiscard]] bool has_names() const { return !table_.names().empty(); }
  [[nodiscard]] bool has_name(std::string_view name) const {
    return table_.find(name, NameTable::hash_of(name)).has_value();
  }

  /// Gives `2.0` and `2e0` the key of `2`. Unless `kind` says so, it does that only if some number
  /// has two spellings, and fails if the other labels leave in doubt that they are one vertex.
  void merge_spellings(std::span<Edge> edges, LabelKind kind, const Lines& lines);

  /// Replaces the keys in `edges` by vertex numbers: in numeric order if every label is a whole
  /// number, and otherwise in order of appearance.
  [[nodiscard]] Vertices number_vertices(std::span<Edge> edges) const;

  /// The same for a file that declares `count` vertices, from 0 or from 1. If the labels do not
  /// fit that count, it gives nothing and leaves the edges alone.
  [[nodiscard]] std::optional<Vertices> number_declared(std::span<Edge> edges,
                                                        std::int64_t count) const;

 private:
  std::int32_t add_name(const Request& request, const Lines& lines);

  NameTable table_;
};

}  // namespace runnel::detail::io
