// An image at every size that it may be shown in, so that no texture need hold all of it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <vector>

#include "runnel/monitor.hpp"

namespace runnel::gui::matching {

struct Bitmap {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels;  ///< Rows from the top; red in the lowest byte, and opaque.
};

/// A rectangle of one level of a photo, in that level's pixels.
struct Crop {
  int level = 0;
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  [[nodiscard]] bool empty() const { return right <= left || bottom <= top; }
  friend bool operator==(const Crop&, const Crop&) = default;
};

using Spot = glm::dvec2;

struct Region {
  Spot low{0, 0};  ///< The top left corner.
  Spot high{1, 1};

  [[nodiscard]] Spot size() const { return high - low; }
  [[nodiscard]] Spot middle() const { return (low + high) / 2.0; }
  void add(Spot place) { *this = {glm::min(low, place), glm::max(high, place)}; }
};

class Photo {
 public:
  explicit Photo(Bitmap full);
  /// PNG, JPEG, PGM, PPM or BMP. Throws InputError, naming the file, and MemoryError.
  [[nodiscard]] static Photo read(const std::filesystem::path& path, const Monitor& monitor);

  [[nodiscard]] int width() const { return levels_.front().width; }
  [[nodiscard]] int height() const { return levels_.front().height; }

  /// What covers `seen` of the full image when a pixel is `scale` pixels wide on the screen, with
  /// sides of at most `largest_side`. It changes only now and then as the region moves.
  [[nodiscard]] Crop crop_for(const Region& seen, double scale, int largest_side) const;
  [[nodiscard]] Bitmap cut(const Crop& crop) const;

 private:
  std::vector<Bitmap> levels_;  ///< Each is half as wide and high as the one before, rounded up.
};

}  // namespace runnel::gui::matching
