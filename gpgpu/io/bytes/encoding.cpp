#include "io/bytes/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <atomic>
#include <cerrno>
#include <memory>
#include <pugixml.hpp>
#include <vector>

#include "core/parallel.hpp"
#include "core/unicode.hpp"
#include "io/bytes/text.hpp"

namespace runnel::detail::io {
namespace {

/// Other programs write "latin-1" and "utf_16_le" for iconv's "latin1" and "utf16le".
std::string without_dashes(std::string_view encoding) {
  std::string name = lower_case(encoding);
  std::erase_if(name, [](char letter) { return letter == '-' || letter == '_'; });
  return name;
}

std::string convert_to_utf8(const InputFile& file) {
  const std::string& encoding = file.encoding();
  const auto is_open = [](iconv_t opened) { return reinterpret_cast<std::intptr_t>(opened) != -1; };
  iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
  if (!is_open(converter)) converter = ::iconv_open("UTF-8", without_dashes(encoding).c_str());
  if (!is_open(converter)) {
    file.fail(fmt::format("there is no encoding {}; 'iconv -l' lists them", excerpt(encoding)),
              file.encoding_remedies());
  }
  const std::unique_ptr<void, int (*)(iconv_t)> owner(converter, ::iconv_close);

  std::string text;
  std::string block(1 << 16, '\0');
  char* next = const_cast<char*>(file.bytes().data());  // iconv only reads it.
  std::size_t left = file.bytes().size();
  for (bool is_last = false; !is_last;) {
    is_last = left == 0;  // A call with no input brings out a letter that waits for its accent.
    char* end = block.data();
    std::size_t room = block.size();
    const std::size_t status = ::iconv(converter, is_last ? nullptr : &next, &left, &end, &room);
    const int reason = status == std::string::npos ? errno : 0;
    file.append_if_it_fits(text, {block.data(), end});
    if (reason == 0 || reason == E2BIG) continue;
    const char* const cause =
        reason == EINVAL ? "the file is cut short within a character of " : "the text is not ";
    file.fail_decoding(text, cause + abridge(encoding));
  }
  return text;
}

/// Nearly every file is, so the threads share the look.
bool is_composed(std::string_view text, int threads) {
  std::vector<std::string_view> parts;
  for (; !text.empty(); text.remove_prefix(parts.back().size())) {
    parts.push_back(text.substr(0, text.find('\n', 1 << 20)));
  }
  std::atomic<bool> all_are = true;
  parallel_for(threads, std::ssize(parts), 1, [&](std::int64_t part, std::int64_t) {
    if (!all_are) return;
    const auto [valid_bytes, changed] = compose(parts[part]);
    if (changed || valid_bytes < parts[part].size()) all_are = false;
  });
  return all_are;
}

}  // namespace

std::string declared_encoding(std::string_view bytes, std::string_view asked) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xEF\xBB\xBF")) return "UTF-8";
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return "UTF-16";
  if (!asked.empty() || !bytes.starts_with("<?xml")) return std::string(asked);

  pugi::xml_document start;
  start.load_buffer(bytes.data(), bytes.substr(0, 1 << 10).find('>') + 1,
                    pugi::parse_declaration | pugi::parse_fragment, pugi::encoding_utf8);
  const std::string name = start.first_child().attribute("encoding").value();
  // .NET declares UTF-16 for XML that it builds in a string, however that is then saved.
  return without_dashes(name) == "utf16" ? "UTF-8" : name;
}

std::optional<std::string> decode(const InputFile& file) {
  std::optional<std::string> converted;
  if (!is_one_of(without_dashes(file.encoding()), {"", "utf8", "utf8sig"})) {
    converted = convert_to_utf8(file);
  }
  const std::string_view text = converted ? std::string_view(*converted) : file.bytes();
  if (is_composed(text, file.threads())) return converted;
  auto [valid_bytes, changed] = compose(text);
  if (valid_bytes == text.size()) return changed ? std::move(changed) : std::move(converted);

  const std::string_view before = text.substr(0, valid_bytes);
  if (text[valid_bytes] == '\0') {
    file.fail_decoding(before, "the text has a NUL byte, so it is damaged or in another encoding");
  }
  constexpr std::string_view gaps = "\n\r\t ,;|\"";
  const std::string_view word = text.substr(before.find_last_of(gaps) + 1);
  file.fail_decoding(before, excerpt(word.substr(0, word.find_first_of(gaps))) + " is not UTF-8");
}

}  // namespace runnel::detail::io
