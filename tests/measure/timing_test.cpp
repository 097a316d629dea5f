#include "measure/timing.hpp"

#include <gtest/gtest.h>

namespace runnel::detail::measure {
namespace {

TEST(Spread, IsNotSwayedByAnOutlier) {
  const Spread spread = spread_of({4, 1000, 2, 1, 3});
  EXPECT_EQ(spread.median, 3);
  EXPECT_EQ(spread.min, 1);
  EXPECT_EQ(spread.iqr, 2);
}

TEST(Spread, InterpolatesBetweenFewSamples) {
  EXPECT_EQ(spread_of({1, 2}).median, 1.5);
  EXPECT_EQ(spread_of({1, 2}).iqr, 0.5);
  EXPECT_EQ(spread_of({7}).median, 7);
  EXPECT_EQ(spread_of({7}).iqr, 0);
}

TEST(RepeatRule, RunsOnceWhateverTheBudgetAndOverrunsItOnlyToReachThree) {
  const RepeatRule rule{.budget_seconds = 1, .most_repeats = 10};
  EXPECT_TRUE(rule.wants_more(0, 100));
  EXPECT_TRUE(rule.wants_more(2, 1.5));
  EXPECT_FALSE(rule.wants_more(3, 1.5));
  EXPECT_FALSE(rule.wants_more(1, 2.5));
  EXPECT_TRUE(rule.wants_more(9, 0.5));
  EXPECT_FALSE(rule.wants_more(10, 0.5));
}

}  // namespace
}  // namespace runnel::detail::measure
