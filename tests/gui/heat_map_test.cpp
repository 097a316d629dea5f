#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/matrix_source.hpp"
#include "gui/heatmap/numbers.hpp"
#include "gui/heatmap/painter.hpp"

namespace runnel::gui {
namespace {

constexpr double no_path_entry = std::numeric_limits<double>::infinity();

/// A matrix of any size in no memory, with entries of every kind, that counts what is read of it.
class PatternSource final : public detail::MatrixSource {
 public:
  PatternSource(std::int64_t rows, std::int64_t columns) : MatrixSource(rows, columns, false) {}

  static double entry(std::int64_t row, std::int64_t column) {
    if (row == 5 && column == 9) return NAN;
    if (row > column && column % 8 == 3) return no_path_entry;
    return static_cast<double>((row * 37 + column * 11) % 1009 - 200);
  }

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    entries_read += std::ssize(values);
    for (double& value : values) value = entry(row, first_column++);
  }

  mutable std::atomic<std::int64_t> entries_read = 0;
};

Matrix pattern_matrix(std::int64_t rows, std::int64_t columns) {
  return Matrix(std::make_shared<PatternSource>(rows, columns));
}

std::string tick_texts(const ColourScale& scale, double gap) {
  std::string all;
  for (const ScaleTick& tick : scale_ticks(scale, gap)) all += (all.empty() ? "" : " ") + tick.text;
  return all;
}

TEST(HeatMapPyramid, EveryLevelAveragesTheFiniteEntries) {
  const auto pyramid = build_pyramid(pattern_matrix(67, 45), {.kept_blocks = 250});
  ASSERT_EQ(pyramid->first_kept_level(), 2);
  ASSERT_EQ(pyramid->top_level(), 7);
  for (int level = 0; level <= 7; ++level) {
    // The block that holds the last entry, which the matrix's edges cut short.
    const std::int64_t top = 66 >> level << level;
    const std::int64_t left = 44 >> level << level;
    double sum = 0, finite = 0, infinite = 0;
    for (std::int64_t i = top; i < 67; ++i) {
      for (std::int64_t j = left; j < 45; ++j) {
        const double value = PatternSource::entry(i, j);
        sum += std::isfinite(value) ? value : 0;
        finite += std::isfinite(value);
        infinite += std::isinf(value);
      }
    }
    const picture::Block block =
        pyramid->tile({level, 66 >> level >> 2, 44 >> level >> 2}, 4).blocks.back();
    EXPECT_NEAR(block.value, sum / finite, 0.5) << level;
    EXPECT_NEAR(block.no_path / 65535.0, infinite / (finite + infinite), 0.001) << level;
  }
}

TEST(HeatMapPyramid, KeepsLittleAndReadsOnlyWhatATileCovers) {
  const auto source = std::make_shared<PatternSource>(4100, 4100);
  const auto pyramid = build_pyramid(Matrix(source));
  EXPECT_EQ(pyramid->first_kept_level(), 3);  // Eight bytes for 64 entries.
  EXPECT_LT(source->entries_read.exchange(0), 4100 * 4100 * 1.01);
  EXPECT_EQ(pyramid->tile({1, 2, 3}, 256).blocks.size(), 256U * 256);
  EXPECT_EQ(source->entries_read, 512 * 512);
  const std::vector<int> counts =
      histogram(pyramid->statistics().sample, fitted({}, pyramid->statistics().census), 4);
  for (const int count : counts) EXPECT_NEAR(count, pyramid->statistics().sample.size() / 4.0, 500);
}

TEST(HeatMapPyramid, ReportsProgressStopsAndRefusesWhatDoesNotFit) {
  std::stop_source stop;
  const Monitor monitor{[&](std::string_view, double) { stop.request_stop(); }, stop.get_token()};
  EXPECT_THROW((void)build_pyramid(pattern_matrix(30000, 30000), {.monitor = monitor}), Cancelled);
  EXPECT_THROW((void)build_pyramid(pattern_matrix(2, 3), {.order = {1, 0}}), InputError);
  EXPECT_THROW((void)build_pyramid(pattern_matrix(2, 3), {.marks = pattern_matrix(3, 2)}),
               InputError);
  EXPECT_EQ(build_pyramid({})->statistics().census.finite, 0);
}

TEST(HeatMapPyramid, TranslatesBetweenPlacesAndCells) {
  const auto pyramid = build_pyramid(pattern_matrix(3, 3), {.order = {2, 0, 1}});
  EXPECT_EQ(pyramid->cell_at({0, 1}), (Cell{2, 0}));
  EXPECT_EQ(pyramid->place_of({2, 0}), (Cell{0, 1}));
  EXPECT_EQ(pyramid->tile({}, 4).at(0, 1).value, PatternSource::entry(2, 0));
}

TEST(HeatMapViewport, FitsInTheMiddleAndCannotBeLost) {
  const MapFrame frame{100, 200, 800, 600};
  const Projection whole = frame.project({});
  EXPECT_EQ((std::array{whole.x.begin(), whole.x.end(), whole.y.begin(), whole.y.end()}),
            (std::array{0.0, 800.0, 100.0, 500.0}));
  EXPECT_EQ(whole.place_at(799.5, 100.5), (Cell{0, 199}));
  EXPECT_EQ(whole.place_at(400, 99), std::nullopt);
  EXPECT_EQ(frame.zoomed({}, 0.1, 0, 0), Viewport{});
  const Projection corner = frame.project(frame.panned({.zoom = 8}, -1e9, 1e9));
  EXPECT_EQ(corner.place_at(799.5, 0.5), (Cell{0, 199}));
  EXPECT_EQ(MapFrame({1, 100000, 800, 600}).project({}).y.cell, 24);
}

TEST(HeatMapViewport, ZoomsAboutThePointerFromAHugeMatrixToOneCell) {
  const MapFrame frame{3000000, 3000000, 701, 701};
  Viewport viewport;
  const auto start = frame.project(viewport).place_at(650.3, 123.4);
  for (int step = 0; step < 60; ++step) viewport = frame.zoomed(viewport, 1.4, 650.3, 123.4);
  const Projection close = frame.project(viewport);
  EXPECT_EQ(close.place_at(650.3, 123.4), start);
  EXPECT_DOUBLE_EQ(close.x.cell, frame.largest_cell);
  EXPECT_EQ(close.level(), 0);
  EXPECT_EQ(frame.project({}).level(), 13);
  EXPECT_EQ(frame.project(frame.centred({}, {77, 2999000}, 50)).place_at(350.5, 350.5),
            (Cell{77, 2999000}));
}

TEST(HeatMapNumbers, TicksAreRound) {
  EXPECT_EQ(tick_texts({.low = 0, .high = 937}, 0.15), "0 200 400 600 800");
  EXPECT_EQ(tick_texts({.low = -0.3, .high = 0.3}, 0.15), "-0.3 -0.2 -0.1 0 0.1 0.2 0.3");
  EXPECT_EQ(tick_texts({.low = -3e-7, .high = 3e-7}, 0.3), "-2e-7 0 2e-7");
  EXPECT_EQ(tick_texts({.low = 0, .high = 5000, .logarithmic = true}, 0.1), "0 1 10 100 1000");
  EXPECT_EQ(tick_texts({.low = -200, .high = 200, .logarithmic = true}, 0.1), "-100 -10 0 10 100");
  EXPECT_EQ(tick_texts({.low = -0.000488, .high = 0.000488}, 0.4), "-4.88e-4 0 4.88e-4");
  EXPECT_EQ(tick_texts({.low = 7, .high = 7}, 0.1), "7");
}

TEST(HeatMapNumbers, EntriesAreExactAndLabelsThinOut) {
  EXPECT_EQ(exact_text(0.1F, false), "0.1");
  EXPECT_EQ(exact_text(0.1F, true), "0.10000000149011612");
  EXPECT_EQ(exact_text(1073741824, false), "1073741824");
  EXPECT_EQ(rounded_text(123456.7, 3), "123457");
  EXPECT_EQ(rounded_text(0.000012345, 2), "1.2e-5");
  EXPECT_EQ(labelled_places({1000, 400, 0.4, 0}, 50),
            (std::vector<std::int64_t>{0, 200, 400, 600, 800}));
  EXPECT_EQ(labelled_places({1000, 200, 60, -640}, 50), (std::vector<std::int64_t>{11, 12, 13}));
  EXPECT_TRUE(takes_dark_ink(picture::colour_table(ColourMap::ember).back()));
  EXPECT_FALSE(takes_dark_ink(picture::colour_table(ColourMap::ember).front()));
}

TEST(HeatMapNumbers, BoundsNeverCross) {
  ColourScale scale{.low = 0, .high = 10};
  move_bound(scale, false, 12);
  EXPECT_EQ(std::pair(scale.low, scale.high), std::pair(12.0, 12.0));
  scale.map = ColourMap::diverging;
  move_bound(scale, false, -3);
  move_bound(scale, true, no_path_entry);
  EXPECT_EQ(std::pair(scale.low, scale.high), std::pair(-3.0, 3.0));
}

class HeatMapPainter : public testing::Test {
 protected:
  void SetUp() override {
    try {
      context_ = std::move(detail::gl::GlContext::create({3, 3}, 1).front());
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
    context_->acquire();
    painter_.emplace(context_->api(), PainterLimits{.tile_side = 16, .spare_tiles = 4});
  }

  void TearDown() override {
    painter_.reset();
    if (context_) context_->release();
  }

  /// The texture's colours, once no tile is a stand-in.
  std::vector<picture::Rgb> painted(const Projection& projection, const ColourScale& scale,
                                    MarkStyle marks = MarkStyle::none) {
    while (!painter_->paint(projection, scale, marks)) continue;
    return colours(projection);
  }

  std::vector<picture::Rgb> colours(const Projection& projection) {
    std::vector<picture::Rgb> pixels(std::lround(projection.x.length * projection.y.length));
    const detail::gl::Api& gl = context_->api();
    gl.BindTexture(GL_TEXTURE_2D, painter_->texture());
    gl.PixelStorei(GL_PACK_ALIGNMENT, 1);
    gl.GetTexImage(GL_TEXTURE_2D, 0, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
    return pixels;
  }

  /// Rounding may tip a number into the map's next colour, which is at most this far off.
  static bool alike(picture::Rgb a, picture::Rgb b) {
    return std::abs(a.red - b.red) + std::abs(a.green - b.green) + std::abs(a.blue - b.blue) <= 12;
  }

  std::optional<MapPainter> painter_;

 private:
  std::unique_ptr<detail::gl::GlContext> context_;
};

TEST_F(HeatMapPainter, PaintsWhatAnExportHolds) {
  constexpr std::int64_t size = 104;
  std::vector<std::int64_t> order(size);
  for (std::int64_t i = 0; i < size; ++i) order[i] = (i * 5 + 1) % size;
  const Matrix matrix = pattern_matrix(size, size);
  std::vector<double> stripes(size * size);
  for (std::size_t i = 0; i < stripes.size(); i += 7) stripes[i] = 1;
  const auto pyramid = build_pyramid(
      matrix, {.order = order, .marks = Matrix(size, size, stripes), .kept_blocks = 700});
  painter_->show(pyramid);
  const std::array<std::pair<ColourScale, MarkStyle>, 4> looks{
      {{fitted({}, pyramid->statistics().census), MarkStyle::none},
       {{ColourMap::ember, 100, 300}, MarkStyle::tint},
       {{ColourMap::diverging, -800, 800, true, 3}, MarkStyle::spotlight},
       {{ColourMap::ice, 17, 17, true}, MarkStyle::none}}};
  // Enlarged, made on demand, kept, and halved from what is kept.
  for (const double side : {312, 52, 26, 13}) {
    for (const auto& [scale, style] : looks) {
      const Image image =
          picture::draw_matrix(pyramid->layers(), scale, {std::lround(side), style});
      const auto pixels = painted(MapFrame{size, size, side, side}.project({}), scale, style);
      ASSERT_EQ(image.pixels.size(), 3 * pixels.size());
      int unlike = 0;
      for (std::size_t i = 0; i < pixels.size(); ++i) {
        unlike += !alike(pixels[i],
                         {image.pixels[3 * i], image.pixels[3 * i + 1], image.pixels[3 * i + 2]});
      }
      EXPECT_EQ(unlike, 0) << side << " pixels in " << to_string(scale.map);
    }
  }
}

TEST_F(HeatMapPainter, PansOverAMatrixWiderThanAnyTextureWithFewTiles) {
  const MapFrame frame{40, 100003, 120, 90};
  const auto pyramid =
      build_pyramid(pattern_matrix(frame.rows, frame.columns), {.kept_blocks = 999});
  const ColourScale scale = fitted({}, pyramid->statistics().census);
  painter_->show(pyramid);
  for (std::int64_t column = 0; column < frame.columns; column += 9091) {
    const Projection projection = frame.project(frame.centred({}, {21, column}, std::sqrt(11.0)));
    const auto pixels = painted(projection, scale);
    int unlike = 0;
    for (int i = 0; i < 120 * 90; ++i) {
      const int y = i / 120;
      const Cell cell = projection.place_at(i % 120 + 0.5, y + 0.5).value();
      unlike += !alike(pixels[i], scale.colour(PatternSource::entry(cell.row, cell.column)));
    }
    EXPECT_EQ(unlike, 0) << column;
    EXPECT_LE(painter_->tile_count(), std::ssize(projection.tiles(0, 16)) + 4);
  }
}

/// All ones, whose reader waits at a gate.
class GatedSource final : public detail::MatrixSource {
 public:
  GatedSource() : MatrixSource(64, 64, false) {}

  void read(std::int64_t, std::int64_t, std::span<double> values) const override {
    is_open.wait(false);
    std::ranges::fill(values, 1);
  }

  std::atomic<bool> is_open = true;
};

TEST_F(HeatMapPainter, ACoarseTileStandsInWhileAFineOneIsMade) {
  const auto source = std::make_shared<GatedSource>();
  painter_->show(build_pyramid(Matrix(source), {.kept_blocks = 16}));
  const Projection projection = MapFrame{64, 64, 64, 64}.project({});
  const std::vector<picture::Rgb> expected(64 * 64, ColourScale{}.colour(1));
  source->is_open = false;
  EXPECT_FALSE(painter_->paint(projection, {}, MarkStyle::none));
  EXPECT_TRUE(colours(projection) == expected);
  source->is_open = true;
  source->is_open.notify_all();
  EXPECT_TRUE(painted(projection, {}) == expected);
}

}  // namespace
}  // namespace runnel::gui
