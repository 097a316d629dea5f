// UTF-8, by way of ICU. Nothing here depends on the locale.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace runnel::detail {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0;  ///< 0 where there is no character of UTF-8.
};

[[nodiscard]] Character first_character(std::string_view text);

struct Composition {
  std::size_t valid_bytes = 0;         ///< Up to the first NUL, or the first that is not UTF-8.
  std::optional<std::string> changed;  ///< Empty if the text is composed as it stands.
};

/// Brings text into the normal form NFC, where a letter and its accent are one character if Unicode
/// has one for them. Text that is not all valid is not changed.
[[nodiscard]] Composition compose(std::string_view text);
[[nodiscard]] std::string composed(std::string_view text);

/// The same for texts that differ only in case or normal form.
[[nodiscard]] std::string case_folded(std::string_view text);

}  // namespace runnel::detail
