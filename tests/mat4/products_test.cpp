#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/engine.hpp"
#include "mat4/products.hpp"
#include "mat4/reference.hpp"
#include "measure/problems/problems.hpp"
#include "measure/problems/testbed.hpp"
#include "on_backend.hpp"

namespace runnel::detail::mat4 {
namespace {

using Floats = std::vector<float>;
using measure::random_mat4s;

/// With these limits a chunk is 2,048 products, which span several GL buffers or textures.
class Mat4 : public OnBackend {
 protected:
  Mat4() : OnBackend({.buffer_bytes = 128 << 10, .texture_size = 32, .batch_work = 1 << 19}) {}

  static constexpr std::int64_t count = 5003;
  const Floats a_ = random_mat4s(count, 1);
  const Floats b_ = random_mat4s(count, 2);
  Floats c_ = Floats(a_.size(), -7);
};

TEST_P(Mat4, TakesRowMajorMatrices) {
  Floats a(16);
  std::iota(a.begin(), a.end(), 1.0F);
  const Floats shift = {0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0};
  Floats c(16);
  mat4_products(context(), a, shift, c);
  EXPECT_EQ(c, (Floats{0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15}));
  mat4_products(context(), a, shift, c, Mat4Form::pretransposed);
  EXPECT_EQ(c, (Floats{2, 3, 4, 0, 6, 7, 8, 0, 10, 11, 12, 0, 14, 15, 16, 0}));
}

TEST_P(Mat4, MayReplaceEitherFactor) {
  c_ = a_;
  mat4_products(context(), c_, b_, c_);
  EXPECT_EQ(reference::first_difference({a_, b_, c_}, 1), "");
  c_ = b_;
  mat4_products(context(), a_, c_, c_);
  EXPECT_EQ(reference::first_difference({a_, b_, c_}, 1), "");
}

TEST_P(Mat4, TakesUnalignedMemoryAndWritesNothingAroundIt) {
  const auto inner = [](auto& all) { return std::span(all).subspan(1, all.size() - 16); };
  mat4_products(context(), inner(a_), inner(b_), inner(c_));
  EXPECT_EQ(reference::first_difference({inner(a_), inner(b_), inner(c_)}, 1), "");
  EXPECT_EQ(std::ranges::count(c_, -7.0F), 16);
}

TEST_P(Mat4, MultipliesArraysWhereTheyLie) {
  const auto placed = [&](const Floats& floats) {
    return measure::where_passes_run(context(), Array({std::ssize(floats) / 16, 4, 4}, floats));
  };
  const Floats single(b_.begin(), b_.begin() + 16);
  for (const Floats* b : {&b_, &single}) {
    Array c = placed(a_);
    EXPECT_EQ(mat4_products(context(), c, placed(*b), c).device.backend, GetParam());
    std::copy_n(static_cast<float*>(c.to_host(context()).data()), c_.size(), c_.begin());
    EXPECT_EQ(reference::first_difference({a_, *b, c_}, 1), "");
  }
  Array one = placed(single);
  EXPECT_THROW(mat4_products(context(), placed(a_), one, one), InputError);
  EXPECT_THROW(mat4_products(context(), Array({16}, single), one, one), InputError);
}

TEST_P(Mat4, IteratesOverResidentProducts) {
  const Products products{a_, b_, c_, Mat4Form::pretransposed};
  const RunRecord run = Multiplier(context().engine(), {}, count).run(products, 3);
  EXPECT_EQ(reference::first_difference(products, 1), "");
  EXPECT_GT(run.seconds.compute, 0);
}

TEST_P(Mat4, ReportsEachChunkAndStopsBetweenThem) {
  std::stop_source stop;
  std::vector<double> fractions;
  const Monitor monitor{[&](std::string_view, double fraction) {
                          fractions.push_back(fraction);
                          if (fraction > 0) stop.request_stop();
                        },
                        stop.get_token()};
  EXPECT_THROW(mat4_products(context(), a_, b_, c_, Mat4Form::plain, {.monitor = monitor}),
               Cancelled);
  EXPECT_EQ(fractions, (std::vector<double>{0, 2048.0 / count}));
  EXPECT_EQ(c_.back(), -7);
}

TEST_P(Mat4, NamesItsDefaultVariant) {
  const std::string name = GetParam() == Backend::gl_fragment ? "single-pass" : "tuned";
  for (const std::string& asked : {std::string(), std::string("tuned"), name}) {
    const RunRecord run = mat4_products(context(), {}, {}, {}, Mat4Form::plain, {.variant = asked});
    EXPECT_EQ(run.variant, name);
    EXPECT_EQ(run.device.backend, GetParam());
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Mat4, every_backend(), OnBackend::name);

TEST(Mat4Products, StayOnTheHostUnlessAskedToLeave) {
  Context context;
  const Floats a = random_mat4s(100'000, 1);
  Floats c(a.size());
  EXPECT_EQ(mat4_products(context, a, a, c).device.backend, Backend::cpu);
  EXPECT_FALSE(context.engine().is_open(Backend::gl_compute));
}

TEST(Mat4Products, RefuseWhatDoesNotFitTogether) {
  Context context;
  Floats memory(160);
  const auto at = [&](int first, int floats) { return std::span(memory).subspan(first, floats); };
  EXPECT_NO_THROW(mat4_products(context, at(0, 32), at(32, 32), at(64, 32)));
  EXPECT_THROW(mat4_products(context, at(0, 17), at(32, 17), at(64, 17)), InputError);
  EXPECT_THROW(mat4_products(context, at(0, 32), at(32, 48), at(96, 32)), InputError);
  EXPECT_THROW(mat4_products(context, at(0, 16), at(32, 32), at(64, 16)), InputError);
  EXPECT_THROW(mat4_products(context, at(0, 32), at(64, 32), at(16, 32)), InputError);
  EXPECT_THROW(mat4_products(context, at(0, 32), at(64, 16), at(64, 32)), InputError);
  EXPECT_THROW(mat4_products(context, at(0, 32), at(32, 32), at(64, 32), Mat4Form::plain,
                             {.precision = Precision::f64}),
               UnsupportedError);
}

}  // namespace
}  // namespace runnel::detail::mat4
