#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

}  // namespace runnel::detail::io
