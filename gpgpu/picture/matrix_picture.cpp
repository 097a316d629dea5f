#include "picture/matrix_picture.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::picture {
namespace {

Rgb mix(Rgb from, Rgb to, float share) {
  if (share == 0) return from;
  const auto channel = [&](float first, float last) {
    return static_cast<std::uint8_t>(std::lrint(first + share * (last - first)));
  };
  return {channel(from.red, to.red), channel(from.green, to.green), channel(from.blue, to.blue)};
}

/// Any share at all counts for at least half.
float noticeable(std::uint8_t share) {
  return share == 0 ? 0 : 0.5F + 0.5F * share / 255;
}

/// Paints the blocks, each `zoom` pixels each way, from the picture's row of blocks `top` down.
void paint_blocks(Image& image, std::int64_t top, const BlockGrid& grid, std::int64_t zoom,
                  const ColourScale& scale, MarkStyle marks, int threads) {
  const std::int64_t pitch = image.width * image.channels;
  parallel_for(threads, grid.rows, 8, [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t i = first; i < last; ++i) {
      std::uint8_t* const row = image.pixels.data() + (top + i) * zoom * pitch;
      std::uint8_t* pixel = row;
      for (const Block& block : std::span(&grid.at(i, 0), grid.columns)) {
        const Rgb colour = block_colour(block, scale, marks);
        for (std::int64_t x = 0; x < zoom; ++x) {
          *pixel++ = colour.red;
          *pixel++ = colour.green;
          *pixel++ = colour.blue;
        }
      }
      for (std::int64_t y = 1; y < zoom; ++y) std::copy_n(row, pitch, row + y * pitch);
    }
  });
}

PictureSize size_within(std::int64_t rows, std::int64_t columns, std::int64_t largest_side) {
  if (largest_side < 1) throw InputError("a picture must be at least one pixel wide");
  if (rows == 0 || columns == 0) throw InputError("an empty matrix has no picture");
  const std::int64_t longest = std::max(rows, columns);
  const std::int64_t side = blocks_along(longest, largest_side);
  const std::int64_t zoom = std::max<std::int64_t>(1, largest_side / longest);
  return {blocks_along(columns, side) * zoom, blocks_along(rows, side) * zoom, side, zoom};
}

Image blank_image(const PictureSize& size) {
  return {size.width, size.height, 3, std::vector<std::uint8_t>(size.width * size.height * 3)};
}

/// One block for two of the same width, which cover so many rows each.
Block stacked(const Block& upper, double upper_rows, const Block& lower, double lower_rows) {
  const double upper_finite = upper_rows * (65535 - upper.no_path);
  const double lower_finite = lower_rows * (65535 - lower.no_path);
  const double finite = upper_finite + lower_finite;
  if (finite == 0) return lower;
  const double mean = (upper_finite * upper.value + lower_finite * lower.value) / finite;
  return {static_cast<float>(mean),
          static_cast<std::uint16_t>(65535 - std::ceil(finite / (upper_rows + lower_rows)))};
}

}  // namespace

ColourScale fitted(ColourScale scale, const Census& census) {
  scale.low = census.finite > 0 ? census.min : 0;
  scale.high = census.finite > 0 ? census.max : 0;
  const double farthest = std::max(-scale.low, scale.high);
  if (scale.map == ColourMap::diverging) {
    scale.low = 0 - farthest;
    scale.high = farthest;
  }
  // A stray tiny entry must not spend all the colours on decades that hold nothing.
  constexpr double widest_ratio = 1e9;
  const double knee = std::max(census.nearest_zero, farthest / widest_ratio);
  scale.knee = farthest > 0 ? std::clamp(knee, 1 / largest_shaded, largest_shaded) : 1;
  return scale;
}

Rgb block_colour(const Block& block, const ColourScale& scale, MarkStyle marks) {
  Rgb colour = mix(scale.colour(block.value), no_path_colour, block.no_path / 65535.0F);
  colour = mix(colour, invalid_colour, noticeable(block.invalid));
  const float marked = noticeable(block.marked);
  if (marks == MarkStyle::tint) return mix(colour, mark_colour, tint_strength * marked);
  if (marks == MarkStyle::spotlight) return mix(colour, {}, (1 - unlit_brightness) * (1 - marked));
  return colour;
}

Image draw_matrix(const Layers& layers, const ColourScale& scale, const PictureOptions& options) {
  const Matrix& matrix = layers.values;
  const PictureSize size = size_within(matrix.rows(), matrix.columns(), options.largest_side);
  Image image = blank_image(size);

  // In bands, so that the blocks never take more room than a strip of the image.
  const std::int64_t side = size.entries_per_pixel;
  const std::int64_t band = 128 * side;
  for (std::int64_t top = 0; top < matrix.rows(); top += band) {
    report_progress(options.monitor, "drawing", static_cast<double>(top) / matrix.rows());
    const Area area{top, 0, std::min(band, matrix.rows() - top), matrix.columns()};
    const BlockGrid grid =
        survey(layers, area, side, options.threads, {.stop = options.monitor.stop}).grid;
    paint_blocks(image, top / side, grid, size.pixels_per_entry, scale, options.marks,
                 options.threads);
  }
  return image;
}

PictureByRows::PictureByRows(std::int64_t rows, std::int64_t columns, std::int64_t largest_side)
    : size_(size_within(rows, columns, largest_side)),
      grid_{size_.height / size_.pixels_per_entry, size_.width / size_.pixels_per_entry} {
  grid_.blocks.resize(grid_.rows * grid_.columns);
}

void PictureByRows::add(const Matrix& rows, int threads, const Monitor& monitor) {
  const std::int64_t side = size_.entries_per_pixel;
  // First the rest of a row of blocks that the last part began, and then all the others.
  for (std::int64_t top = 0; top < rows.rows();) {
    const std::int64_t begun = rows_added_ % side;
    const std::int64_t count = std::min(rows.rows() - top, begun > 0 ? side - begun : rows.rows());
    const Survey part = survey({rows}, {top, 0, count, rows.columns()}, side, threads, monitor);
    Block* place = grid_.blocks.data() + rows_added_ / side * grid_.columns;
    for (const Block& block : part.grid.blocks) {
      *place = begun > 0 ? stacked(*place, begun, block, count) : block;
      ++place;
    }
    census_.add(part.census);
    top += count;
    rows_added_ += count;
  }
}

Image PictureByRows::draw(int threads) const {
  Image image = blank_image(size_);
  paint_blocks(image, 0, grid_, size_.pixels_per_entry, fitted({}, census_), MarkStyle::none,
               threads);
  return image;
}

}  // namespace runnel::detail::picture
