#include <gtest/gtest.h>

#include <limits>
#include <utility>
#include <vector>

#include "mat4/reference.hpp"
#include "measure/problems/problems.hpp"

namespace runnel::detail::mat4 {
namespace {

class Mat4Reference : public testing::Test {
 protected:
  Mat4Reference() {
    for (std::size_t entry = 0; entry < c_.size(); ++entry) {
      const std::size_t row = entry / 4 * 4;
      const std::size_t column = entry / 16 * 16 + entry % 4;
      for (std::size_t k = 0; k < 4; ++k) c_[entry] += a_[row + k] * b_[column + 4 * k];
    }
  }

  std::string difference() { return reference::first_difference({a_, b_, c_}, 1); }

  std::vector<float> a_ = measure::random_mat4s(100, 1);
  std::vector<float> b_ = measure::random_mat4s(100, 2);
  std::vector<float> c_ = std::vector<float>(a_.size());
};

TEST_F(Mat4Reference, AcceptsThePlainLoop) {
  EXPECT_EQ(difference(), "");
}

TEST_F(Mat4Reference, RejectsTheOtherFormAndTheOtherOrder) {
  EXPECT_NE(reference::first_difference({a_, b_, c_, Mat4Form::pretransposed}, 1), "");
  std::swap(a_, b_);
  EXPECT_NE(difference(), "");
}

TEST_F(Mat4Reference, NamesTheFirstEntryThatIsSlightlyOffOrNaN) {
  c_.back() = std::numeric_limits<float>::quiet_NaN();
  EXPECT_TRUE(difference().starts_with("element (3, 3) of product 99 is nan")) << difference();
  c_[16 * 7 + 4 * 1 + 2] += 2e-6F;
  EXPECT_TRUE(difference().starts_with("element (1, 2) of product 7 is")) << difference();
}

}  // namespace
}  // namespace runnel::detail::mat4
