#include <gtest/gtest.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "io/scratch_folder.hpp"
#include "picture/matrix_picture.hpp"

namespace runnel::detail::picture {
namespace {

constexpr double no_path = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// From sRGB to OKLab: the way back, which shares no constant with the maps' own.
std::array<double, 3> oklab(Rgb colour) {
  const auto light = [](double level) {
    level /= 255;
    return level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4);
  };
  const double r = light(colour.red), g = light(colour.green), b = light(colour.blue);
  const double l = std::cbrt(0.4122214708 * r + 0.5363325363 * g + 0.0514459929 * b);
  const double m = std::cbrt(0.2119034982 * r + 0.6806995451 * g + 0.1073969566 * b);
  const double s = std::cbrt(0.0883024619 * r + 0.2817188376 * g + 0.6299787005 * b);
  return {0.2104542553 * l + 0.7936177850 * m - 0.0040720468 * s,
          1.9779984951 * l - 2.4285922050 * m + 0.4505937099 * s,
          0.0259040371 * l + 0.7827717662 * m - 0.8086757660 * s};
}

double perceived_distance(Rgb one, Rgb other) {
  const auto a = oklab(one);
  const auto b = oklab(other);
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

TEST(ColourMaps, LightnessRisesEvenlyFromTheDarkEndOrTheMiddle) {
  for (const ColourMap map : colour_maps) {
    const ColourTable& table = colour_table(map);
    const int last = table.size() - 1;
    const int darkest = map == ColourMap::diverging ? last / 2 : 0;
    const double dark = oklab(table[darkest])[0];
    const double light = oklab(table[last])[0];
    EXPECT_GT(light - dark, 0.55) << to_string(map);
    for (int i = 0; i <= last; ++i) {
      const double along = std::abs(i - darkest) / static_cast<double>(last - darkest);
      EXPECT_NEAR(oklab(table[i])[0], std::lerp(dark, light, along), 0.004)
          << to_string(map) << " at " << i;
    }
  }
}

TEST(ColourMaps, HaveNoJumpsAndKeepClearOfTheSpecialColours) {
  for (const ColourMap map : colour_maps) {
    const ColourTable& table = colour_table(map);
    for (std::size_t i = 0; i < table.size(); ++i) {
      SCOPED_TRACE(std::string(to_string(map)) + " at " + std::to_string(i));
      EXPECT_LT(perceived_distance(table[i], table[i == 0 ? 0 : i - 1]), 0.012);
      EXPECT_GT(perceived_distance(table[i], no_path_colour), 0.07);
      EXPECT_GT(perceived_distance(table[i], invalid_colour), 0.12);
    }
  }
}

TEST(ColourScales, ALogScalePassesThroughZeroAndIsEvenInDecades) {
  const ColourScale scale{.low = -1000, .high = 1000, .logarithmic = true, .knee = 1};
  EXPECT_DOUBLE_EQ(scale.position(0), 0.5);
  EXPECT_NEAR(scale.position(100) - scale.position(10), scale.position(10) - scale.position(1),
              1e-12);
  for (const double value : {-1000.0, -7.0, -0.25, 0.0, 1.0, 999.0}) {
    EXPECT_NEAR(scale.value_at(scale.position(value)), value, 1e-9);
    EXPECT_NEAR(scale.position(value) + scale.position(-value), 1, 1e-12);
  }
}

TEST(ColourScales, GiveEveryNumberAColour) {
  const ColourTable& table = colour_table(ColourMap::lagoon);
  const ColourScale scale{.low = 2, .high = 4};
  EXPECT_EQ(scale.colour(-1e300), table.front());
  EXPECT_EQ(scale.colour(3), table[127]);
  EXPECT_EQ(scale.colour(1e300), table.back());
  EXPECT_EQ(scale.colour(no_path), no_path_colour);
  EXPECT_EQ(scale.colour(-no_path), invalid_colour);
  EXPECT_EQ(scale.colour(not_a_number), invalid_colour);
  EXPECT_EQ((ColourScale{.low = 0.1, .high = 0.1}.colour(0.1F)), table[127]);
}

TEST(Blocks, AverageTheFiniteEntriesAndCountTheRest) {
  const Matrix values(3, 3, {1, 2, no_path, no_path, -9, no_path, not_a_number, 0, 5});
  const Matrix marks(3, 3, {0, 1, 0, 0, 0, 0, 0, 0, 1});
  const auto [grid, census] = survey({values, marks}, {0, 0, 3, 3}, 2, 1);
  ASSERT_EQ(grid.blocks.size(), 4U);
  EXPECT_EQ(grid.at(0, 0).value, -2);
  EXPECT_EQ(grid.at(0, 0).no_path, 16384);
  EXPECT_EQ(grid.at(0, 0).marked, 64);
  EXPECT_EQ(grid.at(0, 1).no_path, 65535);
  EXPECT_EQ(grid.at(1, 0).invalid, 128);
  EXPECT_EQ(grid.at(1, 1).marked, 255);
  EXPECT_EQ((std::array{census.finite, census.no_path, census.invalid, census.marked}),
            (std::array<std::int64_t, 4>{5, 3, 1, 2}));
  EXPECT_EQ((std::array{census.min, census.max, census.nearest_zero}),
            (std::array{-9.0, 5.0, 1.0}));

  EXPECT_NEAR(halve(grid, {values}, 2).at(0, 0).value, -1.0 / 5, 0.01);
  EXPECT_EQ(survey({values, {}, Blend::extreme}, {0, 0, 3, 3}, 3, 1).grid.at(0, 0).value, -9);
}

TEST(Blocks, OneInvalidEntryAmongManyStillShows) {
  std::vector<float> values(600 * 600, 0);
  values[12345] = NAN;
  const Block block = survey({Matrix(600, 600, values)}, {0, 0, 600, 600}, 600, 1).grid.at(0, 0);
  EXPECT_GT(perceived_distance(block_colour(block, {}), ColourScale{}.colour(0)), 0.2);
}

TEST(Blocks, AnOrderMovesRowsAndColumnsAlike) {
  constexpr std::int64_t size = 53;
  std::vector<double> values(size * size);
  std::iota(values.begin(), values.end(), 0);
  std::vector<std::int64_t> order(size);
  for (std::int64_t i = 0; i < size; ++i) order[i] = (7 * i + 3) % size;
  const Matrix matrix(size, size, values);
  const Matrix shown = reordered(matrix, order);
  std::vector<double> row(size);
  shown.read_row(5, row);
  for (std::int64_t j = 0; j < size; ++j) {
    EXPECT_EQ(row[j], order[5] * size + order[j]);
    EXPECT_EQ(shown.at(5, j), row[j]);
  }
  order[0] = order[1];
  EXPECT_THROW((void)reordered(matrix, order), InputError);
  EXPECT_THROW((void)reordered(matrix, {1, 0}), InputError);
}

TEST(Pictures, AreTheSameFromRowsThatComeInParts) {
  constexpr std::int64_t rows = 53;
  constexpr std::int64_t columns = 31;
  std::mt19937 random(3);
  std::vector<double> entries(rows * columns);
  for (double& entry : entries) entry = random() % 3 == 0 ? no_path : random() % 100;
  const Layers whole{Matrix(rows, columns, entries)};
  const ColourScale scale = fitted({}, survey(whole, {0, 0, rows, columns}, 1, 1).census);
  const Image expected = draw_matrix(whole, scale, {.largest_side = 11});

  for (const std::int64_t part : {1, 3, 5, 13}) {
    PictureByRows picture(rows, columns, 11);
    for (std::int64_t top = 0; top < rows; top += part) {
      const std::int64_t count = std::min(part, rows - top);
      const double* first = entries.data() + top * columns;
      picture.add(Matrix(count, columns, std::vector(first, first + count * columns)), 1, {});
    }
    const auto is_near = [](int a, int b) { return std::abs(a - b) <= 2; };
    EXPECT_TRUE(std::ranges::equal(picture.draw(1).pixels, expected.pixels, is_near)) << part;
  }
}

TEST(Pictures, AreEnlargedOrReducedByAWholeFactor) {
  const Matrix matrix(1, 3, {0, no_path, 2});
  const ColourScale scale{.high = 2};
  const Image large = draw_matrix({matrix}, scale, {.largest_side = 7});
  ASSERT_EQ(std::pair(large.width, large.height), std::pair(6L, 2L));
  const auto pixel = [](const Image& image, int at) {
    return Rgb{image.pixels[3 * at], image.pixels[3 * at + 1], image.pixels[3 * at + 2]};
  };
  for (int i = 0; i < 12; ++i) EXPECT_EQ(pixel(large, i), scale.colour(matrix.at(0, i % 6 / 2)));
  const Image small = draw_matrix({matrix}, scale, {.largest_side = 2});
  ASSERT_EQ(std::pair(small.width, small.height), std::pair(2L, 1L));
  EXPECT_EQ(pixel(small, 1), scale.colour(2));
  EXPECT_THROW((void)draw_matrix({}, scale), InputError);
}

class PngFiles : public file_tests::ScratchFolder {
 protected:
  /// Reads a file as the PNG specification says, checking each chunk's checksum.
  [[nodiscard]] Image decode(std::string_view name) const {
    const std::string file = content_of(name);
    const auto* const bytes = reinterpret_cast<const Bytef*>(file.data());
    const auto word = [&](std::size_t at) {
      return std::accumulate(bytes + at, bytes + at + 4, 0L,
                             [](long a, int b) { return a * 256 + b; });
    };
    EXPECT_EQ(file.substr(0, 8), "\x89PNG\r\n\x1a\n");
    EXPECT_EQ(file.substr(file.size() - 8, 4), "IEND");
    std::vector<Bytef> stream;
    for (std::size_t at = 8; at < file.size(); at += word(at) + 12) {
      EXPECT_EQ(word(at + 8 + word(at)),
                static_cast<long>(crc32_z(0, bytes + at + 4, word(at) + 4)));
      if (file.substr(at + 4, 4) != "IDAT") continue;
      stream.insert(stream.end(), bytes + at + 8, bytes + at + 8 + word(at));
    }
    Image image{word(16), word(20), bytes[25] == 6 ? 4 : 3};
    std::vector<Bytef> rows(image.height * (image.width * image.channels + 1));
    uLongf length = rows.size();
    EXPECT_EQ(uncompress(rows.data(), &length, stream.data(), stream.size()), Z_OK);
    undo_filters(rows, image);
    return image;
  }

  static void undo_filters(const std::vector<Bytef>& rows, Image& image) {
    const std::int64_t pitch = image.width * image.channels;
    const auto at = [&](std::int64_t y, std::int64_t x) -> int {
      return y < 0 || x < 0 ? 0 : image.pixels[y * pitch + x];
    };
    for (std::int64_t y = 0; y < image.height; ++y) {
      for (std::int64_t x = 0; x < pitch; ++x) {
        const int a = at(y, x - image.channels), b = at(y - 1, x),
                  c = at(y - 1, x - image.channels);
        const int paeth =
            std::ranges::min({a, b, c}, {}, [&](int v) { return std::abs(a + b - c - v); });
        const int guess = std::array{0, a, b, (a + b) / 2, paeth}.at(rows[y * (pitch + 1)]);
        image.pixels.push_back(rows[y * (pitch + 1) + 1 + x] + guess);
      }
    }
  }
};

TEST_F(PngFiles, ReadBackTheSame) {
  std::mt19937 random(7);
  for (const auto& [side, channels] : {std::pair{1, 3}, {37, 3}, {301, 4}}) {
    Image image{side, side + 1, channels};
    // Noise, which calls on every filter and fills more than one chunk.
    image.pixels.resize(image.width * image.height * channels);
    for (std::uint8_t& level : image.pixels) level = random();
    write_png(path("a.png"), image);
    const Image read = decode("a.png");
    EXPECT_EQ(std::tie(read.width, read.height, read.channels),
              std::tie(image.width, image.height, image.channels));
    EXPECT_TRUE(read.pixels == image.pixels) << side;
  }
}

TEST_F(PngFiles, AreSmallForSmoothPictures) {
  Image image{256, 256, 3};
  for (int i = 0; i < 256 * 256 * 3; ++i) image.pixels.push_back(i / 3 % 256 * (i % 3) + i / 768);
  write_png(path("a.png"), image);
  EXPECT_TRUE(decode("a.png").pixels == image.pixels);
  EXPECT_LT(content_of("a.png").size(), image.pixels.size() / 100);
}

TEST_F(PngFiles, AFailureLeavesTheOldFile) {
  put("a.png", "old");
  EXPECT_THROW(write_png(path("a.png"), {2, 2, 3, {1, 2, 3}}), InputError);
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(write_png(path("a.png"), {1, 1, 3, {1, 2, 3}}, {.stop = stop.get_token()}),
               Cancelled);
  EXPECT_THROW(write_png(path("missing/a.png"), {1, 1, 3, {1, 2, 3}}), OutputError);
  EXPECT_EQ(content_of("a.png"), "old");
  EXPECT_EQ(listing(), "a.png");
}

}  // namespace
}  // namespace runnel::detail::picture
