#include "io/bytes/gzip.hpp"

#define ZLIB_CONST
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "core/progress.hpp"
#include "io/bytes/binary.hpp"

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

}  // namespace

bool looks_like_gzip(std::string_view bytes) {
  return bytes.starts_with(gzip_signature) && !fits_two_counts(bytes);
}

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

}  // namespace runnel::detail::io
