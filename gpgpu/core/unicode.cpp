#include "core/unicode.hpp"

#include <utf8proc.h>

#include <array>
#include <bit>
#include <bitset>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <unordered_map>
#include <utility>

namespace runnel::detail {
namespace {

constexpr auto nfc = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE);

const utf8proc_uint8_t* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Text that is not UTF-8 stays as it is.
std::string map_characters(std::string_view text, utf8proc_option_t options) {
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(unsigned_bytes(text), std::ssize(text), &result, options);
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

/// How many bytes at the start are ASCII other than NUL.
std::size_t ascii_length(std::string_view text) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::size_t length = 0;
  for (std::uint64_t word = 0; length + sizeof word <= text.size(); length += sizeof word) {
    std::memcpy(&word, text.data() + length, sizeof word);
    // Taking 1 from a NUL sets its top bit. The first byte is the word's lowest.
    const std::uint64_t others = (word | (word - ones)) & (ones << 7U);
    if (others != 0) return length + std::countr_zero(others) / 8;
  }
  while (length < text.size() && static_cast<signed char>(text[length]) > 0) ++length;
  return length;
}

/// The characters of two or three bytes that are composed already and never join the one before.
/// Most text has no others, and looking them up by their bytes is many times as fast as composing.
class SettledCharacters {
 public:
  SettledCharacters() {
    constexpr utf8proc_int32_t end = 0x10000;
    std::bitset<end> unsettled;
    for (utf8proc_int32_t code = 0x80; code < end; ++code) {
      std::array<utf8proc_int32_t, 4> parts{};  // No canonical decomposition is longer.
      const utf8proc_ssize_t count =
          utf8proc_decompose_char(code, parts.data(), parts.size(), UTF8PROC_DECOMPOSE, nullptr);
      for (utf8proc_ssize_t part = 1; part < count; ++part) unsettled[parts.at(part)] = true;
      if (utf8proc_normalize_utf32(parts.data(), count, nfc) != 1 || parts[0] != code ||
          !utf8proc_codepoint_valid(code) || utf8proc_get_property(code)->combining_class != 0) {
        unsettled[code] = true;
      }
    }
    unsettled[0x37E] =
        false;  // The Greek question mark would become a semicolon, and split a cell.
    for (utf8proc_int32_t code = 0x80; code < end; ++code) {
      std::array<utf8proc_uint8_t, 4> bytes{};
      utf8proc_encode_char(code, bytes.data());
      settled_[code < 0x800 ? key_of_two(bytes.data()) : key_of_three(bytes.data())] =
          !unsettled[code];
    }
  }

  /// How many bytes at the start are such characters. `last` gets the size of the last one.
  [[nodiscard]] std::size_t length(std::string_view text, std::size_t& last) const {
    const utf8proc_uint8_t* const bytes = unsigned_bytes(text);
    std::size_t at = 0;
    for (; at + 2 <= text.size() && settled_[key_of_two(bytes + at)]; at += 2) last = 2;
    for (; at + 3 <= text.size() && bytes[at] >> 4U == 0xE && settled_[key_of_three(bytes + at)];
         at += 3)
      last = 3;
    return at;
  }

 private:
  static std::size_t key_of_two(const utf8proc_uint8_t* bytes) { return bytes[0] * 256 + bytes[1]; }
  static std::size_t key_of_three(const utf8proc_uint8_t* bytes) {
    return (key_of_two(bytes) - 0xDF00) * 256 + bytes[2];
  }

  std::bitset<0x110000> settled_;
};

/// The bytes of the characters at the start that may change, or join the one before.
std::size_t marks_length(std::string_view text, const SettledCharacters& settled) {
  // Sorting marks takes quadratic time. Unicode's stream-safe format has this limit too.
  constexpr int most_marks = 30;
  std::size_t length = 0;
  std::size_t last = 0;
  for (int count = 0; count < most_marks && settled.length(text.substr(length), last) == 0;
       ++count) {
    const auto [code, bytes] = first_character(text.substr(length));
    if (code < 0x80) break;
    length += bytes;
  }
  return length;
}

}  // namespace

Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t bytes = utf8proc_iterate(unsigned_bytes(text), std::ssize(text), &code);
  if (bytes <= 0) return {};
  return {static_cast<char32_t>(code), static_cast<std::size_t>(bytes)};
}

[[gnu::flatten]] Composition compose(std::string_view text) {
  std::size_t at = ascii_length(text);
  if (at == text.size()) return {at};
  static const SettledCharacters settled;
  std::unordered_map<std::string_view, std::string> forms;  // Of each letter with its marks.
  std::string changed;
  std::size_t copied = 0;
  std::size_t letter = at == 0 ? 0 : at - 1;  // Where the cluster before `at` starts.
  while (at < text.size()) {
    if (static_cast<signed char>(text[at]) > 0) {
      at += ascii_length(text.substr(at));
      letter = at - 1;
      continue;
    }
    std::size_t last = 0;
    if (const std::size_t length = settled.length(text.substr(at), last); length > 0) {
      at += length;
      letter = at - last;
      continue;
    }
    const std::size_t marks = marks_length(text.substr(at), settled);
    if (marks == 0) break;
    at += marks;
    const std::string_view cluster = text.substr(letter, at - letter);
    std::string& form = forms[cluster];
    if (form.empty()) form = map_characters(cluster, nfc);
    if (form != cluster) {
      if (copied == 0) changed.reserve(text.size());
      changed.append(text.substr(copied, letter - copied)).append(form);
      copied = at;
    }
    letter = at;
  }
  if (copied == 0) return {at};
  return {at, std::move(changed.append(text.substr(copied)))};
}

std::string composed(std::string_view text) {
  return compose(text).changed.value_or(std::string(text));
}

std::string case_folded(std::string_view text) {
  return map_characters(composed(text), UTF8PROC_CASEFOLD);
}

}  // namespace runnel::detail
