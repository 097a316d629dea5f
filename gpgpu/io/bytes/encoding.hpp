// From text as it was saved to UTF-8. An encoding is never guessed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/bytes/input_file.hpp"

namespace runnel::detail::io {

/// Files that were joined end to end have a mark at the start of a later line too.
[[nodiscard]] constexpr std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  while (text.starts_with(mark.front()) && text.starts_with(mark)) text.remove_prefix(mark.size());
  return text;
}

/// What the byte-order mark says, or else `asked`, or else the XML declaration. Empty if none does.
[[nodiscard]] std::string declared_encoding(std::string_view bytes, std::string_view asked);

/// The file's text as composed UTF-8, or nothing if its bytes are that already. Fails, with the
/// line, at a NUL and at bytes that mean nothing in the file's encoding.
[[nodiscard]] std::optional<std::string> decode(const InputFile& file);

}  // namespace runnel::detail::io
