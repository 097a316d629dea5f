#include <gtest/gtest.h>

#include <numeric>

#include "measure/bench/bench.hpp"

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

std::vector<double> noisy(std::size_t count) {
  std::vector<double> samples(count);
  std::iota(samples.begin(), samples.end(), 1);
  return samples;
}

TEST(RepeatRule, RunsOnceWhateverTheBudgetAndOverrunsItOnlyToReachThree) {
  const RepeatRule rule{.budget_seconds = 1, .most_repeats = 10};
  EXPECT_TRUE(rule.wants_more({}, 100));
  EXPECT_TRUE(rule.wants_more(noisy(2), 1.5));
  EXPECT_FALSE(rule.wants_more(noisy(3), 1.5));
  EXPECT_FALSE(rule.wants_more(noisy(1), 2.5));
  EXPECT_TRUE(rule.wants_more(noisy(9), 0.5));
  EXPECT_FALSE(rule.wants_more(noisy(10), 0.5));
}

TEST(RepeatRule, StopsOnceFiveRunsAgreeToOnePercent) {
  const RepeatRule rule;
  EXPECT_TRUE(rule.wants_more({100, 100, 100, 100}, 0));
  EXPECT_FALSE(rule.wants_more({99, 100, 100, 100.9, 500}, 0));
  EXPECT_TRUE(rule.wants_more({99, 100, 100, 101.1, 500}, 0));
}

TEST(RepeatRule, SettlesForAWarmUpThatIsLongAndFarOverBudget) {
  EXPECT_TRUE(RepeatRule{.budget_seconds = 1}.settles_for_warm_up(2.1));
  EXPECT_FALSE(RepeatRule{.budget_seconds = 5}.settles_for_warm_up(9));
  EXPECT_FALSE(RepeatRule{.budget_seconds = 0}.settles_for_warm_up(1));
}

}  // namespace
}  // namespace runnel::detail::measure
