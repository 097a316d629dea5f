#include "measure/problems/answer.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

namespace runnel::detail::measure {
namespace {

using Values = std::vector<double>;
constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

TEST(Tolerance, NeverAcceptsNaNOrAFiniteValueForInfinity) {
  const Tolerance loose{.relative = 1, .absolute = 1e300};
  EXPECT_FALSE(loose.accepts(not_a_number, 1));
  EXPECT_FALSE(loose.accepts(not_a_number, not_a_number));
  EXPECT_FALSE(loose.accepts(1, infinite));
  EXPECT_FALSE(loose.accepts(infinite, 1));
  EXPECT_FALSE(loose.accepts(-infinite, infinite));
  EXPECT_TRUE(loose.accepts(infinite, infinite));
}

TEST(Tolerance, AllowsOnlyWhatItStates) {
  EXPECT_FALSE(Tolerance().accepts(1 + 0x1p-52, 1));
  EXPECT_TRUE(Tolerance{.relative = 0.01}.accepts(-100.5, -100));
  EXPECT_FALSE(Tolerance{.relative = 0.01}.accepts(-102, -100));
  EXPECT_TRUE(Tolerance{.round_to_float32 = true}.accepts(0.1F, 0.1));
  EXPECT_FALSE(Tolerance{.round_to_float32 = true}.accepts(0.1, 0.1));
}

TEST(Answer, NamesTheFirstWrongElementOrAWrongShape) {
  const Answer answer(Matrix(2, 2, Values{0, 1, 2, infinite}));
  EXPECT_EQ(answer.first_difference(Matrix(2, 2, Values{0, 1, 2, infinite}), {}), "");
  EXPECT_EQ(answer.first_difference(Matrix(2, 2, Values{0, 1, 3, 4}), {}),
            "element (1, 0) is 3, not 2");
  EXPECT_EQ(answer.first_difference(Matrix(1, 2, Values{0, 1}), {}),
            "the result is 1 x 2, not 2 x 2");
}

TEST(Answer, RejectsARowThatWasNeverRead) {
  const Answer answer(Matrix(1, 2, Values{0, 0}));
  EXPECT_NE(answer.first_difference([](std::int64_t, std::span<double>) {}, {}), "");
}

TEST(SampleRows, AreDistinctAndIncludeTheLast) {
  const std::vector<std::int64_t> rows = sample_rows(1000, 8, 1);
  ASSERT_EQ(rows.size(), 8U);
  EXPECT_EQ(std::ranges::adjacent_find(rows, std::greater_equal()), rows.end());
  EXPECT_EQ(rows.back(), 999);
  EXPECT_NE(rows, sample_rows(1000, 8, 2));
  EXPECT_EQ(sample_rows(3, 8, 1), (std::vector<std::int64_t>{0, 1, 2}));
}

}  // namespace
}  // namespace runnel::detail::measure
