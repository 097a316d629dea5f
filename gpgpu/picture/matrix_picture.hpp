// A matrix as an image. shaders/view/heat_map.glsl paints the same colours on screen.
#pragma once

#include <cstdint>

#include "picture/blocks.hpp"
#include "picture/colour_scale.hpp"
#include "runnel/output.hpp"

namespace runnel::detail::picture {

/// `scale` with its bounds and knee set to cover the entries: evenly about zero if it diverges.
[[nodiscard]] ColourScale fitted(ColourScale scale, const Census& census);

/// How marked entries stand out: by a wash of mark_colour, or because all the others are dimmed.
enum class MarkStyle { none, tint, spotlight };

/// How much of mark_colour a tint adds, and how much light a spotlight leaves outside it.
inline constexpr float tint_strength = 0.55F;
inline constexpr float unlit_brightness = 0.35F;

/// No path shows in proportion to its share. One invalid or marked entry among many still shows.
[[nodiscard]] Rgb block_colour(const Block& block, const ColourScale& scale,
                               MarkStyle marks = MarkStyle::none);

/// Of the largest picture within a limit each way that has a whole number of entries to a pixel or
/// of pixels to an entry.
struct PictureSize {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t entries_per_pixel = 1;  ///< Along a side. This or the next is 1.
  std::int64_t pixels_per_entry = 1;
};

struct PictureOptions {
  std::int64_t largest_side = 4096;
  MarkStyle marks = MarkStyle::none;
  int threads = 0;
  Monitor monitor;
};

/// An RGB image. Throws InputError for an empty matrix.
[[nodiscard]] Image draw_matrix(const Layers& layers, const ColourScale& scale,
                                const PictureOptions& options = {});

/// The picture of a matrix that passes by a few rows at a time, and is never held whole.
class PictureByRows {
 public:
  /// Throws InputError for an empty matrix.
  PictureByRows(std::int64_t rows, std::int64_t columns, std::int64_t largest_side);

  /// Takes the next rows, in which no entry is NaN or -infinity.
  void add(const Matrix& rows, int threads, const Monitor& monitor);

  /// Once all rows are in. The colours span their entries.
  [[nodiscard]] Image draw(int threads) const;

 private:
  PictureSize size_;
  BlockGrid grid_;
  Census census_;
  std::int64_t rows_added_ = 0;
};

}  // namespace runnel::detail::picture
