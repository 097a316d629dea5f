#include <fmt/core.h>
#include <spng.h>

#include <cstdlib>
#include <memory>
#include <new>

#include "io/results/output_file.hpp"
#include "runnel/error.hpp"
#include "runnel/monitor.hpp"
#include "runnel/output.hpp"

namespace runnel {
namespace {

void check_image(const Image& image) {
  constexpr std::int64_t longest_side = 1 << 29;  // Keeps a row's bytes within zlib's 32 bits.
  const auto fits = [](std::int64_t side) { return side > 0 && side <= longest_side; };
  if (!fits(image.width) || !fits(image.height) || (image.channels != 3 && image.channels != 4) ||
      std::ssize(image.pixels) != image.width * image.height * image.channels) {
    throw InputError(
        fmt::format("a PNG of {} x {} pixels in {} channels cannot be made of {} bytes",
                    image.width, image.height, image.channels, image.pixels.size()));
  }
}

}  // namespace

void write_png(OutputFile& file, const Image& image, const Monitor& monitor) {
  check_image(image);
  const auto check = [&](int status) {
    if (status == SPNG_EMEM) throw std::bad_alloc();
    if (status != SPNG_OK && status != SPNG_EOI) file.destination().fail(spng_strerror(status));
  };
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> encoder(spng_ctx_new(SPNG_CTX_ENCODER),
                                                               spng_ctx_free);
  if (!encoder) throw std::bad_alloc();
  const spng_color_type colours =
      image.channels == 3 ? SPNG_COLOR_TYPE_TRUECOLOR : SPNG_COLOR_TYPE_TRUECOLOR_ALPHA;
  spng_ihdr header{.width = static_cast<std::uint32_t>(image.width),
                   .height = static_cast<std::uint32_t>(image.height),
                   .bit_depth = 8,
                   .color_type = static_cast<std::uint8_t>(colours)};
  check(spng_set_option(encoder.get(), SPNG_ENCODE_TO_BUFFER, 1));
  check(spng_set_ihdr(encoder.get(), &header));
  // Row by row, so that a large picture shows progress and can be stopped.
  check(spng_encode_image(encoder.get(), nullptr, 0, SPNG_FMT_PNG,
                          SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE));
  const std::int64_t row_bytes = image.width * image.channels;
  for (std::int64_t y = 0; y < image.height; ++y) {
    report_progress(monitor, "writing", static_cast<double>(y) / image.height);
    check(spng_encode_row(encoder.get(), &image.pixels[y * row_bytes], row_bytes));
  }

  std::size_t size = 0;
  int status = SPNG_OK;
  const std::unique_ptr<void, void (*)(void*)> bytes(
      spng_get_png_buffer(encoder.get(), &size, &status), std::free);
  check(status);
  file.append({static_cast<const char*>(bytes.get()), size});
}

void write_png(const std::filesystem::path& path, const Image& image, const Monitor& monitor) {
  OutputFile file(find_destination(path));
  write_png(file, image, monitor);
  file.commit();
}

}  // namespace runnel
