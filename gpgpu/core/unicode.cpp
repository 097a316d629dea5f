#include "core/unicode.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uniset.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <new>

namespace runnel::detail {
namespace {

/// ICU counts in 32 bits, and sorts a run of accents in quadratic time, so it gets short pieces.
/// One ends before an ASCII character if there is any nearby, since that never joins a letter.
std::string_view first_piece(std::string_view text) {
  constexpr std::size_t usual_size = 1 << 10;
  std::size_t size = std::min(usual_size, text.size());
  for (; size < text.size() && !U8_IS_SINGLE(text[size]); ++size) {
    if (size >= 2 * usual_size && !U8_IS_TRAIL(text[size])) break;
  }
  return text.substr(0, size);
}

/// Whether the piece is valid and holds only characters that never join or move, as most text does.
bool is_settled(std::string_view piece) {
  signed char least = 1;
  for (const char byte : piece) least = std::min(least, static_cast<signed char>(byte));
  if (least > 0) return true;
  static const icu::UnicodeSet settled = [] {
    UErrorCode status = U_ZERO_ERROR;
    // ICU takes bytes that are not UTF-8 for U+FFFD.
    icu::UnicodeSet set(u"[[:NFC_QC=Yes:]&[:ccc=0:]-[\\u0000\\uFFFD]]", status);
    set.freeze();
    return set;
  }();
  const auto size = static_cast<std::int32_t>(piece.size());
  return settled.spanUTF8(piece.data(), size, USET_SPAN_CONTAINED) == size;
}

}  // namespace

Character first_character(std::string_view text) {
  if (text.empty()) return {};
  const auto size = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  std::int32_t bytes = 0;
  UChar32 code = 0;
  U8_NEXT(text.data(), bytes, size, code);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro.
  return code < 0 ? Character{}
                  : Character{static_cast<char32_t>(code), static_cast<std::size_t>(bytes)};
}

[[gnu::flatten]] Composition compose(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* const nfc = icu::Normalizer2::getNFCInstance(status);
  if (nfc == nullptr) throw std::bad_alloc();
  Composition result;
  for (std::size_t& at = result.valid_bytes; at < text.size();) {
    const std::size_t start = at;
    const std::string_view piece = first_piece(text.substr(start));
    const bool is_plain = is_settled(piece);
    for (at += is_plain ? piece.size() : 0; at < start + piece.size();) {
      const auto [code, bytes] = first_character(text.substr(at));
      if (code == 0) return {at};
      at += bytes;
    }
    if (!result.changed && (is_plain || nfc->isNormalizedUTF8(piece, status) != 0)) continue;
    if (!result.changed) result.changed = text.substr(0, start);
    icu::StringByteSink<std::string> sink(&*result.changed);
    nfc->normalizeUTF8(0, piece, sink, nullptr, status);
  }
  if (U_FAILURE(status) != 0) throw std::bad_alloc();
  return result;
}

std::string composed(std::string_view text) {
  return compose(text).changed.value_or(std::string(text));
}

std::string case_folded(std::string_view text) {
  std::string folded;
  return icu::UnicodeString::fromUTF8(composed(text)).foldCase().toUTF8String(folded);
}

}  // namespace runnel::detail
