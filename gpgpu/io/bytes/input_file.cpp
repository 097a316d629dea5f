#include "io/bytes/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <poll.h>
#include <sys/stat.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <memory>
#include <pugixml.hpp>
#include <tuple>
#include <utility>
#include <vector>

#include "core/host_memory.hpp"
#include "core/mapped_file.hpp"
#include "core/parallel.hpp"
#include "core/unicode.hpp"
#include "io/bytes/binary.hpp"
#include "io/bytes/file_descriptor.hpp"
#include "io/bytes/text.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::io {
namespace {

constexpr std::string_view gzip_signature = "\x1F\x8B\x08";

/// A count of 559,903 is spelled like the signature. The formats that start with two counts give
/// themselves away by their size: triples of int32, or rows of bytes or of float32.
bool fits_two_counts(std::string_view bytes) {
  if (bytes.size() < 8) return false;
  const std::uint64_t first = load<std::uint32_t>(bytes.data());
  const std::uint64_t second = load<std::uint32_t>(bytes.data() + 4);
  const std::uint64_t rest = bytes.size() - 8;
  return rest == 12 * second || rest == first * second || rest == 4 * first * second;
}

bool looks_like_gzip(std::string_view bytes) {
  return bytes.starts_with(gzip_signature) && !fits_two_counts(bytes);
}

/// The content of all the file's members. Fails if one is cut short or damaged, and throws
/// MemoryError before the content outgrows the memory that is available.
std::string gunzip(const InputFile& file, const Monitor& monitor) {
  constexpr int gzip_wrapper = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + gzip_wrapper) != Z_OK) {
    throw MemoryError("not enough memory on the host to start zlib");
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);

  std::string content;
  std::string block(1 << 18, '\0');
  std::string_view rest = file.bytes();
  for (;;) {
    const std::size_t offered = std::min(rest.size(), block.size());
    stream.next_in = reinterpret_cast<const Bytef*>(rest.data());
    stream.avail_in = static_cast<uInt>(offered);
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = static_cast<uInt>(block.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) file.fail("the gzip file is cut short");
    if (status != Z_OK && status != Z_STREAM_END) {
      file.fail(fmt::format("the gzip file is damaged: {}",
                            stream.msg != nullptr ? stream.msg : zError(status)));
    }
    rest.remove_prefix(offered - stream.avail_in);
    file.append_if_it_fits(content, {block.data(), block.size() - stream.avail_out});
    report_progress(monitor, "unpacking",
                    1 - static_cast<double>(rest.size()) / static_cast<double>(file.size()));
    if (status != Z_STREAM_END) continue;

    // Zeros may pad the last member; anything else must be another.
    if (rest.find_first_not_of('\0') == std::string_view::npos) return content;
    inflateReset(&stream);
  }
}

// From text as it was saved to UTF-8. An encoding is never guessed.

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

/// What the byte-order mark says, or else `asked`, or else the XML declaration. Empty if none does.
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

/// The file's text as composed UTF-8, or nothing if its bytes are that already. Fails, with the
/// line, at a NUL and at bytes that mean nothing in the file's encoding.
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

}  // namespace

InputFile::InputFile(const std::filesystem::path& path, const Monitor& monitor,
                     std::optional<std::string_view> encoding, int threads)
    : name_(path == "-" ? "standard input" : path.string()),
      extension_(lower_case(path.extension().string())),
      threads_(threads) {
  if (extension_ == ".gz") extension_ = lower_case(path.stem().extension().string());
  load(path, monitor);
  if (looks_like_gzip(bytes_)) hold(gunzip(*this, monitor));
  encoding_ = declared_encoding(bytes_, encoding.value_or(""));
  // A byte-order mark overrules whatever is asked for.
  takes_encoding_ = encoding && declared_encoding(bytes_, "any") == "any";
}

void InputFile::load(const std::filesystem::path& path, const Monitor& monitor) {
  if (path == "-") {
    read_to_end(STDIN_FILENO, monitor);
    return;
  }
  // A named pipe waits for its writer in read_to_end(), where it can be stopped.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file.is_open() || ::fstat(file.get(), &status) != 0) fail(system_reason());
  if (S_ISREG(status.st_mode)) storage_ = map_file(path, file.get(), status);
  if (storage_) {
    bytes_ = {static_cast<const char*>(storage_.get()), static_cast<std::size_t>(status.st_size)};
  } else {
    read_to_end(file.get(), monitor);
  }
}

void InputFile::check_unchanged() const {
  detail::check_unchanged(storage_);
}

void InputFile::read_to_end(int descriptor, const Monitor& monitor) {
  constexpr int stop_check_milliseconds = 100;
  std::string content;
  std::string block(1 << 16, '\0');
  for (;;) {
    throw_if_stopped(monitor);
    pollfd request{.fd = descriptor, .events = POLLIN};
    if (const int ready = ::poll(&request, 1, stop_check_milliseconds);
        ready == 0 || (ready < 0 && errno == EINTR)) {
      continue;
    }
    const ssize_t count = ::read(descriptor, block.data(), block.size());
    if (count == 0) break;
    if (count < 0) {
      if (errno == EINTR || errno == EAGAIN) continue;
      fail(system_reason());
    }
    append_if_it_fits(content, {block.data(), static_cast<std::size_t>(count)});
  }
  hold(std::move(content));
}

void InputFile::hold(std::string content) {
  check_unchanged();
  auto held = std::make_shared<const std::string>(std::move(content));
  bytes_ = *held;
  storage_ = std::move(held);
}

void InputFile::append_if_it_fits(std::string& content, std::string_view more) const {
  constexpr std::size_t memory_check_from = 1 << 26;
  if (content.size() > memory_check_from && content.size() + more.size() > content.capacity()) {
    require_host_memory(name_, 2.0 * static_cast<double>(content.size()));
  }
  content += more;
}

bool InputFile::is_text() const {
  return !encoding_.empty() || bytes_.substr(0, 1 << 12).find('\0') == std::string_view::npos;
}

void InputFile::require_text(std::string_view nor) const {
  if (is_text()) return;
  fail_decoding(bytes_.substr(0, bytes_.find('\0')),
                fmt::format("with a NUL byte, the file is not text in UTF-8, {}", nor));
}

bool InputFile::can_decode() const {
  try {
    std::ignore = text();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::string_view InputFile::text() const {
  if (text_) return *text_;
  refuse_encoded();
  if (std::optional<std::string> decoded = decode(*this)) {
    converted_ = std::make_shared<const std::string>(std::move(*decoded));
  }
  text_ = without_byte_order_mark(converted_ ? std::string_view(*converted_) : bytes_);
  return *text_;
}

void InputFile::refuse_encoded() const {
  if (bytes_.starts_with("PK\x03\x04") || bytes_.starts_with("\xD0\xCF\x11\xE0")) {
    refuse("zip archives and workbooks cannot be read; unpack it, or save it as CSV");
  }
  const auto has = [&](std::size_t at, std::string_view signature) {
    return bytes_.size() > at && bytes_.substr(at).starts_with(signature);
  };
  if (has(257, "ustar") && has(99, {"\0", 1})) refuse("tar archives cannot be read; unpack it");
  if ((has(0, "BZh") && has(4, "1AY&SY")) || has(0, "\3757zXZ") || has(0, "\x28\xB5\x2F\xFD")) {
    refuse("bzip2, xz and zstd files cannot be read; decompress it, or use gzip");
  }
}

void InputFile::fail(std::string_view cause, std::vector<Remedy> remedies) const {
  check_unchanged();
  throw InputError(fmt::format("{}: {}", name_, cause), std::move(remedies));
}

void InputFile::fail_at(std::int64_t line, std::string_view cause,
                        std::vector<Remedy> remedies) const {
  check_unchanged();
  throw InputError(fmt::format("{}:{}: {}", name_, line, cause), std::move(remedies));
}

void InputFile::fail_decoding(std::string_view before, std::string_view cause) const {
  const std::int64_t line =
      1 + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
  const char* const way_on =
      takes_encoding_ ? "name the file's encoding, such as cp1252 or utf-16le, or save it as UTF-8"
                      : "save the file as UTF-8";
  fail_at(line, fmt::format("{}; {}", cause, way_on), encoding_remedies());
}

std::vector<Remedy> InputFile::encoding_remedies() const {
  if (!takes_encoding_) return {};
  return {{"encoding", "NAME"}};
}

void InputFile::refuse(std::string_view cause, std::vector<Remedy> remedies) const {
  check_unchanged();
  throw UnsupportedError(fmt::format("{}: {}", name_, cause), std::move(remedies));
}

}  // namespace runnel::detail::io
