#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>

#include "gui/matching/features.hpp"
#include "gui/matching/scene.hpp"

namespace runnel::gui::matching {
namespace {

Candidates candidates_on_the_cpu(const Sides& sides, Metric metric = Metric::l2) {
  Context context({.backend = Backend::cpu});
  Matcher matcher(context);
  return find_candidates(matcher, sides, {metric}, true);
}

Side side_of_numbers(std::vector<float> values) {
  const std::int64_t count = std::ssize(values);
  return {.name = "numbers", .descriptors = Descriptors(count, 1, std::move(values))};
}

TEST(MatchingView, KeepsWhatTheLibraryKeeps) {
  const Sides sides = generate_pair();
  Context context({.backend = Backend::cpu});
  for (const Metric metric : {Metric::l2, Metric::cosine, Metric::hamming}) {
    const Candidates found = candidates_on_the_cpu(sides, metric);
    for (const Filter filter : {Filter{}, {{}, true}, {0.5}, {0.8}, {0.8, true}, {1.0, true}}) {
      std::vector<std::int64_t> indices(sides[0].descriptors.count(), -1);
      for (const Candidate& kept : kept_by(filter, found.all)) indices[kept.query] = kept.train;
      const MatchOptions options{metric, 1, filter.ratio, filter.cross_check};
      EXPECT_EQ(indices,
                match(context, sides[0].descriptors, sides[1].descriptors, options).indices);
    }
  }
}

TEST(MatchingView, DropsTiesARatioAtTheLimitAndAQueryWithNoSecond) {
  const Candidates found =
      candidates_on_the_cpu({side_of_numbers({4.5, 4, 0}), side_of_numbers({0, 9})});
  EXPECT_EQ(kept_by({0.8}, found.all).size(), 1);
  EXPECT_EQ(kept_by({1.0}, found.all).size(), 2);
  const RatioHistogram counts = count_ratios(found.all);
  EXPECT_EQ((std::array{counts[0], counts[40], counts[49]}),
            (std::array<std::int64_t, 3>{1, 1, 1}));

  const Candidates lone = candidates_on_the_cpu({side_of_numbers({1}), side_of_numbers({2})});
  EXPECT_EQ(kept_by({}, lone.all).size(), 1);
  EXPECT_TRUE(kept_by({1.0}, lone.all).empty());
  EXPECT_TRUE(candidates_on_the_cpu({side_of_numbers({1}), side_of_numbers({})}).all.empty());
}

/// The second shot is the first, of 560 × 440 pixels, turned and shrunk about its middle.
Keypoint true_partner(Keypoint point) {
  const std::complex middle(280.5F, 220.5F);
  const std::complex place =
      (std::complex(point.x, point.y) - middle) * std::complex(0.86F, 0.27F) + middle;
  return {place.real(), place.imag()};
}

TEST(MatchingView, TheRatioTestSortsRightFromWrongInTheGeneratedPair) {
  const Sides sides = generate_pair();
  const auto share_right = [&](const std::vector<Candidate>& matches) {
    const auto right = std::ranges::count_if(matches, [&](const Candidate& candidate) {
      const Keypoint wanted = true_partner(sides[0].keypoints[candidate.query]);
      const Keypoint got = sides[1].keypoints[candidate.train];
      return std::hypot(wanted.x - got.x, wanted.y - got.y) < 4;
    });
    return static_cast<double>(right) / static_cast<double>(matches.size());
  };
  const Candidates found = candidates_on_the_cpu(sides);
  const std::vector<Candidate> kept = kept_by({0.8}, found.all);
  EXPECT_GT(kept.size(), 150);
  EXPECT_GT(share_right(kept), 0.9);
  EXPECT_LT(share_right(found.all), 0.85);
}

TEST(MatchingView, CutsAWidePhotoToTheTextureLimit) {
  Bitmap bitmap{5001, 3, std::vector<std::uint32_t>(15003, 0xff204060)};
  bitmap.pixels[5000] = 0xffffffff;
  const Photo photo(bitmap);
  const Crop whole = photo.crop_for({{0, 0}, {5001, 3}}, 1, 1024);
  EXPECT_EQ(whole, (Crop{3, 0, 0, 626, 1}));
  EXPECT_EQ(photo.cut(whole).pixels.front(), 0xff204060);
  const Crop corner = photo.crop_for({{4900, 0}, {5100, 1}}, 4, 1024);
  EXPECT_EQ(corner, (Crop{0, 4864, 0, 5001, 3}));
  EXPECT_EQ(photo.cut(corner).pixels[5000 - 4864], 0xffffffff);
}

TEST(MatchingView, ZoomsAboutTheMouseAndThinsTheLinesInSight) {
  const Side side = side_of_numbers(std::vector<float>(2500));
  std::array panes{Pane(side), Pane(side)};
  panes[0].place({{0, 0}, {400, 400}});
  panes[1].place({{400, 0}, {800, 400}});
  std::vector<Candidate> kept(2500);
  for (std::int64_t row = 0; row < 2500; ++row) kept[row] = {row, row};
  const MatchLines thinned = lines_between(panes, kept, 100);
  EXPECT_EQ(thinned.in_sight, 2500);
  ASSERT_EQ(thinned.drawn.size(), 100);
  EXPECT_EQ(thinned.drawn.back().match, 2475);

  const Spot held = panes[0].projected(777);
  panes[0].zoom(8, held);
  EXPECT_NEAR(panes[0].projected(777).x, held.x, 1e-9);
  EXPECT_NEAR(panes[0].projected(777).y, held.y, 1e-9);
  const MatchLines few = lines_between(panes, kept, 100);
  EXPECT_EQ(few.in_sight, std::ssize(few.drawn));
  EXPECT_EQ(match_near(few.drawn, held, 5), 777);
  EXPECT_EQ(match_near(few.drawn, {900, 900}, 5), std::nullopt);
  panes[0].pan(1e6, 1e6);
  EXPECT_TRUE(panes[0].pixel_of(0).has_value());
}

}  // namespace
}  // namespace runnel::gui::matching
