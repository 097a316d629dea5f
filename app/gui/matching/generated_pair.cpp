#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <random>

#include "gui/matching/features.hpp"

namespace runnel::gui::matching {
namespace {

/// A place or a direction. Multiplying by one turns and scales.
using Vector = std::complex<float>;

constexpr int shot_width = 560;
constexpr int shot_height = 440;
constexpr Vector shot_middle{shot_width / 2.0F, shot_height / 2.0F};
/// The town reaches past the first shot, so that it fills the second too.
constexpr int town_side = 820;
constexpr Vector town_middle{town_side / 2.0F, town_side / 2.0F};
constexpr Vector second_pose{0.86F, 0.27F};  // 17° and 0.9 times the size.
constexpr float full_turn = 2 * std::numbers::pi_v<float>;

constexpr std::size_t most_corners = 400;
constexpr int cells = 4;  // A descriptor has cells × cells histograms of gradients.
constexpr int directions = 8;
constexpr int dimension = cells * cells * directions;
constexpr int reach = 24;  // No sample lies farther from its corner.

class Dice {
 public:
  float between(float low, float high) {
    return low + (high - low) * static_cast<float>(engine_() >> 8) / (1 << 24);
  }

 private:
  std::mt19937 engine_{7};
};

/// Brightness, from 0 to 1.
struct Plane {
  int width;
  int height;
  std::vector<float> values = std::vector<float>(static_cast<std::size_t>(width) * height);

  [[nodiscard]] float& inside(int x, int y) { return values[y * width + x]; }
  /// Past an edge, the edge repeats.
  [[nodiscard]] float at(int x, int y) const {
    return values[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  }
  [[nodiscard]] float sample(Vector place) const {
    const int x = static_cast<int>(place.real());
    const int y = static_cast<int>(place.imag());
    const Vector rest = place - Vector(x, y);
    const auto across = [&](int row) {
      return at(x, row) + (at(x + 1, row) - at(x, row)) * rest.real();
    };
    return across(y) * (1 - rest.imag()) + across(y + 1) * rest.imag();
  }
};

template <typename Value>
Plane make_plane(int width, int height, Value value) {
  Plane plane{width, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) plane.inside(x, y) = value(x, y);
  }
  return plane;
}

Plane blurred(Plane plane) {
  // Each pass blurs along the rows and transposes.
  for (int pass = 0; pass < 2; ++pass) {
    plane = make_plane(plane.height, plane.width, [&](int y, int x) {
      return (plane.at(x - 2, y) + plane.at(x + 2, y) +
              4 * (plane.at(x - 1, y) + plane.at(x + 1, y)) + 6 * plane.at(x, y)) /
             16;
    });
  }
  return plane;
}

/// A rectangle with corners rounded by `radius` and smooth edges. `heading` has length 1.
void paint(Plane& town, Vector middle, Vector half, Vector heading, float radius, float tone) {
  const float extent = std::abs(half) + radius + 1;
  const auto held = [](float place) { return std::clamp(static_cast<int>(place), 0, town_side); };
  for (int y = held(middle.imag() - extent); y < held(middle.imag() + extent); ++y) {
    for (int x = held(middle.real() - extent); x < held(middle.real() + extent); ++x) {
      const Vector own = (Vector(x, y) - middle) * std::conj(heading);
      const Vector beyond(std::max(std::abs(own.real()) - half.real(), 0.0F),
                          std::max(std::abs(own.imag()) - half.imag(), 0.0F));
      const float cover = std::clamp(radius + 1 - std::sqrt(std::norm(beyond)), 0.0F, 1.0F);
      town.inside(x, y) += (tone - town.at(x, y)) * cover;
    }
  }
}

void paint_house(Plane& town, Dice& dice, Vector middle, Vector heading) {
  const Vector half(dice.between(5, 12), dice.between(4, 8));
  const float tone = dice.between(0.5F, 0.95F);
  const Vector slope(0, half.imag() / 2);
  paint(town, middle + Vector(2.5F, 2.5F), half, heading, 0, 0.1F);
  paint(town, middle, half, heading, 0, tone);
  paint(town, middle + slope * heading, half - slope, heading, 0, tone * 0.78F);
}

/// Fields, winding streets with houses along them, and trees.
Plane paint_town(Dice& dice) {
  const auto anywhere = [&] {
    return Vector{dice.between(0, town_side), dice.between(0, town_side)};
  };
  Plane town = make_plane(town_side, town_side, [](int, int) { return 0.33F; });
  for (int field = 0; field < 90; ++field) {
    const Vector middle = anywhere();
    const Vector half{dice.between(25, 70), dice.between(20, 50)};
    const Vector heading = std::polar(1.0F, dice.between(0.2F, 0.6F));
    paint(town, middle, half, heading, 0, dice.between(0.24F, 0.44F));
  }
  std::vector<std::pair<Vector, Vector>> plots;
  for (int street = 0; street < 9; ++street) {
    Vector heading = std::polar(1.0F, dice.between(0, full_turn));
    Vector place = (anywhere() + town_middle) / 2.0F - heading * 380.0F;
    const Vector bend = std::polar(1.0F, dice.between(-0.012F, 0.012F));
    for (int step = 0; step < 95; ++step, place += 8.0F * heading, heading *= bend) {
      paint(town, place, {4, 0}, heading, 3, 0.58F);
      if (step % 4 != 0) continue;
      for (const float offset : {-17.0F, 17.0F}) {
        plots.emplace_back(place + Vector(0, offset) * heading, heading);
      }
    }
  }
  for (const auto& [middle, heading] : plots) {
    const bool is_free = std::ranges::all_of(
        std::array<Vector, 5>{{{0, 0}, {11, 0}, {-11, 0}, {0, 7}, {0, -7}}},
        [&](Vector offset) { return town.sample(middle + offset * heading) < 0.45F; });
    if (is_free && dice.between(0, 1) < 0.8F) paint_house(town, dice, middle, heading);
  }
  for (int tree = 0; tree < 520; ++tree) {
    const Vector middle = anywhere();
    const float radius = dice.between(2, 6);
    if (town.sample(middle) > 0.45F) continue;
    paint(town, middle + Vector(1.5F, 1.5F), {}, 1, radius, 0.09F);
    paint(town, middle, {}, 1, radius, dice.between(0.15F, 0.24F));
  }
  return town;
}

Plane shoot(const Plane& town, Dice& dice, Vector pose, float gain, float noise) {
  const Vector undo = 1.0F / pose;
  return make_plane(shot_width, shot_height, [&](int x, int y) {
    const float light = town.sample((Vector(x, y) - shot_middle) * undo + town_middle);
    return std::clamp(gain * light + dice.between(-noise, noise), 0.0F, 1.0F);
  });
}

/// Shi and Tomasi's corners, where brightness changes in every direction: the strongest first.
std::vector<Vector> find_corners(const Plane& shot) {
  const auto moment = [&](auto product) {
    return blurred(make_plane(shot.width, shot.height, [&](int x, int y) {
      return product(shot.at(x + 1, y) - shot.at(x - 1, y), shot.at(x, y + 1) - shot.at(x, y - 1));
    }));
  };
  const Plane across = moment([](float x, float) { return x * x; });
  const Plane down = moment([](float, float y) { return y * y; });
  const Plane mixed = moment([](float x, float y) { return x * y; });
  const Plane strength = make_plane(shot.width, shot.height, [&](int x, int y) {
    const Vector spread(across.at(x, y) - down.at(x, y), 2 * mixed.at(x, y));
    return across.at(x, y) + down.at(x, y) - std::sqrt(std::norm(spread));
  });
  const auto is_peak = [&](int x, int y) {
    constexpr int radius = 4;
    for (int row = y - radius; row <= y + radius; ++row) {
      for (int column = x - radius; column <= x + radius; ++column) {
        if (strength.at(column, row) > strength.at(x, y)) return false;
      }
    }
    return true;
  };
  std::vector<Vector> corners;
  for (int y = reach; y < shot.height - reach; ++y) {
    for (int x = reach; x < shot.width - reach; ++x) {
      if (is_peak(x, y)) corners.emplace_back(x, y);
    }
  }
  std::ranges::stable_sort(corners, {}, [&](Vector corner) { return -strength.sample(corner); });
  corners.resize(std::min(corners.size(), most_corners));
  return corners;
}

/// Towards the bright side of a corner, which turns as the image does.
Vector heading_at(const Plane& shot, Vector corner) {
  constexpr int radius = 8;
  Vector sum;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      if (x * x + y * y <= radius * radius)
        sum += Vector(x, y) * shot.sample(corner + Vector(x, y));
    }
  }
  return std::polar(1.0F, std::arg(sum));
}

/// Histograms of the gradients round a corner, in the corner's own frame, as bytes of length 512.
void describe(const Plane& shot, Vector corner, std::vector<std::uint8_t>& bytes) {
  constexpr int samples = 16;
  const Vector heading = heading_at(shot, corner);
  const auto light = [&](Vector offset) { return shot.sample(corner + offset * heading); };
  std::array<float, dimension> bins{};
  for (int y = 0; y < samples; ++y) {
    for (int x = 0; x < samples; ++x) {
      const Vector offset(2 * x + 1 - samples, 2 * y + 1 - samples);
      const Vector gradient(light(offset + 1.0F) - light(offset - 1.0F),
                            light(offset + Vector(0, 1)) - light(offset - Vector(0, 1)));
      const float direction = (std::arg(gradient) / full_turn + 1) * directions;
      const int lower = static_cast<int>(direction);
      const float share = direction - static_cast<float>(lower);
      const int first = (y * cells / samples * cells + x * cells / samples) * directions;
      bins[first + lower % directions] += std::abs(gradient) * (1 - share);
      bins[first + (lower + 1) % directions] += std::abs(gradient) * share;
    }
  }
  const float total = std::accumulate(bins.begin(), bins.end(), 1e-9F);
  for (const float bin : bins) {
    bytes.push_back(static_cast<std::uint8_t>(std::min(512 * std::sqrt(bin / total), 255.0F)));
  }
}

Side make_side(std::string name, const Plane& shot) {
  Side side{.name = std::move(name)};
  const Plane smooth = blurred(shot);
  std::vector<std::uint8_t> bytes;
  for (const Vector corner : find_corners(smooth)) {
    side.keypoints.push_back({corner.real() + 0.5F, corner.imag() + 0.5F});
    describe(smooth, corner, bytes);
  }
  side.descriptors = Descriptors(std::ssize(side.keypoints), dimension, std::move(bytes));
  Bitmap bitmap{shot.width, shot.height, {}};
  for (const float light : shot.values) {
    bitmap.pixels.push_back(0xff000000 | static_cast<std::uint32_t>(255 * light) * 0x010101);
  }
  side.photo = std::make_shared<const Photo>(std::move(bitmap));
  return side;
}

}  // namespace

Sides generate_pair() {
  Dice dice;
  const Plane town = paint_town(dice);
  return {make_side("town", shoot(town, dice, 1, 1, 0.015F)),
          make_side("town-turned", shoot(town, dice, second_pose, 0.9F, 0.06F))};
}

}  // namespace runnel::gui::matching
