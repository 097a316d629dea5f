#include "gui/matching/photo.hpp"

#include <fmt/core.h>
#include <stb_image.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "io/bytes/input_file.hpp"
#include "runnel/host.hpp"

namespace runnel::gui::matching {
namespace {

constexpr std::uint32_t opaque = 0xff000000;

Bitmap halved(const Bitmap& large) {
  Bitmap small{(large.width + 1) / 2, (large.height + 1) / 2, {}};
  small.pixels.reserve(std::int64_t{small.width} * small.height);
  for (std::int64_t y = 0; y < large.height; y += 2) {
    const std::uint32_t* const upper = &large.pixels[y * large.width];
    const std::uint32_t* const lower = y + 1 < large.height ? upper + large.width : upper;
    for (int x = 0; x < large.width; x += 2) {
      const int next = std::min(x + 1, large.width - 1);
      const auto mean = [&](std::uint32_t mask) {
        const std::uint32_t sum =
            (upper[x] & mask) + (upper[next] & mask) + (lower[x] & mask) + (lower[next] & mask);
        return sum / 4 & mask;
      };
      // Red and blue lie far enough apart to be summed together.
      small.pixels.push_back(opaque | mean(0x00ff00ff) | mean(0x0000ff00));
    }
  }
  return small;
}

}  // namespace

Photo::Photo(Bitmap full) {
  levels_.push_back(std::move(full));
  while (levels_.back().width > 1 || levels_.back().height > 1) {
    levels_.push_back(halved(levels_.back()));
  }
}

Photo Photo::read(const std::filesystem::path& path, const Monitor& monitor) {
  const detail::io::InputFile file(path, monitor);
  if (file.size() > std::numeric_limits<int>::max()) file.refuse("an image may have up to 2 GB");
  const auto* const bytes = reinterpret_cast<const stbi_uc*>(file.bytes().data());
  const auto size = static_cast<int>(file.size());

  Bitmap full;
  int channels = 0;
  if (stbi_info_from_memory(bytes, size, &full.width, &full.height, &channels) == 0 ||
      full.width < 1 || full.height < 1) {
    file.fail("this is not a PNG, JPEG, PGM, PPM or BMP image that can be read");
  }
  const std::int64_t count = std::int64_t{full.width} * full.height;
  // The decoder would fill what is missing from a PGM or PPM with whatever was in memory.
  if (bytes[0] == 'P' && file.size() < count * channels) file.fail("the image is cut short");
  constexpr double bytes_per_pixel = 8;
  require_host_memory(file.name(), bytes_per_pixel * static_cast<double>(count));

  std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
      stbi_load_from_memory(bytes, size, &full.width, &full.height, &channels, 3), stbi_image_free);
  if (!decoded) {
    const char* const reason = stbi_failure_reason();
    file.fail(fmt::format("the image cannot be decoded ({})", reason ? reason : "damaged"));
  }
  file.check_unchanged();
  full.pixels.resize(count);
  for (std::int64_t index = 0; index < count; ++index) {
    const stbi_uc* const pixel = decoded.get() + 3 * index;
    full.pixels[index] = opaque | pixel[2] << 16 | pixel[1] << 8 | pixel[0];
  }
  decoded.reset();
  return Photo(std::move(full));
}

Crop Photo::crop_for(const Region& seen, double scale, int largest_side) const {
  constexpr double stride = 128;
  const int coarsest = static_cast<int>(levels_.size()) - 1;
  int level = static_cast<int>(std::clamp<double>(-std::log2(scale), 0, coarsest));
  for (;; ++level) {
    const Bitmap& bitmap = levels_[level];
    const double step = std::ldexp(stride, level);
    const auto held = [](double strides, int limit) {
      return static_cast<int>(std::clamp<double>(strides * stride, 0, limit));
    };
    const Crop crop{level, held(std::floor(seen.low.x / step), bitmap.width),
                    held(std::floor(seen.low.y / step), bitmap.height),
                    held(std::ceil(seen.high.x / step), bitmap.width),
                    held(std::ceil(seen.high.y / step), bitmap.height)};
    const int side = std::max(crop.right - crop.left, crop.bottom - crop.top);
    if (side <= largest_side || level == coarsest) return crop;
  }
}

Bitmap Photo::cut(const Crop& crop) const {
  const Bitmap& whole = levels_[crop.level];
  Bitmap part{crop.right - crop.left, crop.bottom - crop.top, {}};
  for (std::int64_t y = crop.top; y < crop.bottom; ++y) {
    const auto row = whole.pixels.begin() + y * whole.width;
    part.pixels.insert(part.pixels.end(), row + crop.left, row + crop.right);
  }
  return part;
}

}  // namespace runnel::gui::matching
