#include "io/bytes/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>

#include "core/host_memory.hpp"
#include "core/mapped_file.hpp"
#include "io/bytes/binary.hpp"
#include "io/bytes/encoding.hpp"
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
