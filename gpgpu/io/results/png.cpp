#include <fmt/format.h>
#include <spng.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <new>

#include "core/host_memory.hpp"
#include "io/bytes/input_file.hpp"
#include "io/results/output_file.hpp"
#include "runnel/array_io.hpp"
#include "runnel/error.hpp"
#include "runnel/monitor.hpp"
#include "runnel/output.hpp"

namespace runnel {
namespace {

/// By the number of channels.
constexpr std::array colour_types{SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA,
                                  SPNG_COLOR_TYPE_TRUECOLOR, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};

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

/// Pixels of 16 bits are in the host's byte order.
void encode_png(OutputFile& file, const Image& image, std::uint8_t depth, const Monitor& monitor) {
  const auto check = [&](int status) {
    if (status == SPNG_EMEM) throw std::bad_alloc();
    if (status != SPNG_OK && status != SPNG_EOI) file.destination().fail(spng_strerror(status));
  };
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> encoder(spng_ctx_new(SPNG_CTX_ENCODER),
                                                               spng_ctx_free);
  if (!encoder) throw std::bad_alloc();
  spng_ihdr header{.width = static_cast<std::uint32_t>(image.width),
                   .height = static_cast<std::uint32_t>(image.height),
                   .bit_depth = depth,
                   .color_type = static_cast<std::uint8_t>(colour_types.at(image.channels - 1))};
  check(spng_set_option(encoder.get(), SPNG_ENCODE_TO_BUFFER, 1));
  check(spng_set_ihdr(encoder.get(), &header));
  // Row by row, so that a large picture shows progress and can be stopped.
  check(spng_encode_image(encoder.get(), nullptr, 0, SPNG_FMT_PNG,
                          SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE));
  const std::int64_t row_bytes = image.width * image.channels * depth / 8;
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

struct DecodedPng {
  Extents extents;
  int channels = 0;  ///< The file's own.
  int top_level = 255;
  std::vector<std::uint16_t> pixels;  ///< RGBA, whatever the file has, each from 0 to 65,535.
};

DecodedPng decode_png(const detail::io::InputFile& file) {
  const auto check = [&](int status) {
    if (status == SPNG_EMEM) throw std::bad_alloc();
    if (status != SPNG_OK)
      file.fail(fmt::format("this is no PNG that can be read: {}", spng_strerror(status)));
  };
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> decoder(spng_ctx_new(0), spng_ctx_free);
  if (!decoder) throw std::bad_alloc();
  check(spng_set_png_buffer(decoder.get(), file.bytes().data(), file.bytes().size()));
  spng_ihdr header{};
  check(spng_get_ihdr(decoder.get(), &header));
  require_host_memory(file.name(), 24.0 * header.width * header.height);
  DecodedPng png{{header.height, header.width}, 3, header.bit_depth == 16 ? 65535 : 255};
  if (header.color_type != SPNG_COLOR_TYPE_INDEXED) {
    png.channels = static_cast<int>(std::ranges::find(colour_types, header.color_type) -
                                    colour_types.begin()) +
                   1;
  }
  png.pixels.resize(std::size_t{4} * header.width * header.height);
  check(spng_decode_image(decoder.get(), png.pixels.data(), 2 * png.pixels.size(), SPNG_FMT_RGBA16,
                          SPNG_DECODE_TRNS));
  if (spng_trns transparency{}; spng_get_trns(decoder.get(), &transparency) == SPNG_OK)
    png.channels += png.channels % 2;
  return png;
}

}  // namespace

Array read_image(const std::filesystem::path& path, ElementType type, std::optional<int> channels,
                 const Monitor& monitor) {
  const detail::io::InputFile file(path, monitor);
  const DecodedPng png = file.if_unchanged(decode_png(file));
  const int wanted = channels.value_or(png.channels == 1 ? 0 : png.channels);
  if (wanted < 0 || wanted > 4)
    file.fail(fmt::format("a picture has one to four channels, not {}", wanted));
  Extents extents = png.extents;
  if (wanted > 0) extents.push_back(wanted);
  const Array array = zeros(type, extents);
  for (std::int64_t pixel = 0, place = 0; place < array.size(); pixel += 4) {
    const std::uint16_t* const rgba = &png.pixels[pixel];
    // Luma by ITU-R BT.601, as Pillow and OpenCV make grey.
    const double grey = (299 * rgba[0] + 587 * rgba[1] + 114 * rgba[2]) / 1000.0;
    for (int channel = 0; channel < std::max(wanted, 1); ++channel) {
      const double share = (wanted > 2 ? rgba[channel] : channel == 0 ? grey : rgba[3]) / 65535.0;
      const double value = type >= ElementType::f32 ? share : std::round(share * png.top_level);
      if (!set_value(array, place++, value))
        file.fail(fmt::format("the level {} does not fit {}", value, to_string(type)));
    }
  }
  return array;
}

void check_image_shape(const std::string& name, const Extents& extents) {
  const bool is_picture = extents.size() == 2 || (extents.size() == 3 && extents[2] <= 4);
  if (is_picture && std::ranges::min(extents) > 0) return;
  throw InputError(
      fmt::format("{}: a picture has rows and columns of one to four numbers, not the shape ({})",
                  name, fmt::join(extents, ", ")));
}

std::int64_t write_image(OutputFile& file, const Array& array, const Monitor& monitor) {
  const Extents& extents = array.extents();
  check_image_shape(file.destination().name, extents);
  const bool is_float = array.type() >= ElementType::f32;
  std::int64_t clamped = 0;
  std::vector<std::uint16_t> levels(array.size());
  for (std::int64_t place = 0; place < array.size(); ++place) {
    const double level = std::round(value_at(array, place) * (is_float ? 255 : 1));
    const bool fits = level >= 0 && level <= (is_float ? 255 : 65535);
    if (!fits && !is_float) {
      throw InputError(
          fmt::format("{}: a PNG holds levels from 0 to 65535, not {}; write a .npy file",
                      file.destination().name, level));
    }
    clamped += fits ? 0 : 1;
    levels[place] = static_cast<std::uint16_t>(fits ? level : level > 0 ? 255 : 0);
  }
  Image image{extents[1], extents[0], extents.size() == 2 ? 1 : static_cast<int>(extents[2])};
  const bool is_deep = std::ranges::max(levels) > 255;
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(levels.data());
  if (is_deep) {
    image.pixels.assign(bytes, bytes + 2 * levels.size());
  } else {
    image.pixels.assign(levels.begin(), levels.end());
  }
  encode_png(file, image, is_deep ? 16 : 8, monitor);
  return clamped;
}

void write_png(OutputFile& file, const Image& image, const Monitor& monitor) {
  check_image(image);
  encode_png(file, image, 8, monitor);
}

void write_png(const std::filesystem::path& path, const Image& image, const Monitor& monitor) {
  OutputFile file(find_destination(path));
  write_png(file, image, monitor);
  file.commit();
}

}  // namespace runnel
