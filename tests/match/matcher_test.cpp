// What a Matcher keeps on the device, and what it refuses.
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "match/search_kernels.hpp"
#include "measure/problems/problems.hpp"
#include "on_backend.hpp"
#include "runnel/match.hpp"

namespace runnel::detail::match {
namespace {

using Indices = std::vector<std::int64_t>;

Descriptors points(const std::vector<float>& values) {
  return {std::ssize(values), 1, values};
}

/// Has an entry for each block ever uploaded, which expires with that block.
using Uploads = std::vector<std::weak_ptr<Block>>;

struct WatchedBlock final : Block {
  void pack() override { inner->pack(); }

  std::shared_ptr<Block> inner;
};

struct WatchedSearcher final : Searcher {
  void search(Block& queries, Block& train, std::int64_t k) override {
    inner->search(*dynamic_cast<WatchedBlock&>(queries).inner,
                  *dynamic_cast<WatchedBlock&>(train).inner, k);
  }
  void download(std::span<Neighbour> lists) override { inner->download(lists); }
  [[nodiscard]] View lists_on_device() const override { return inner->lists_on_device(); }

  std::unique_ptr<Searcher> inner;
};

class WatchedKernels final : public SearchKernels {
 public:
  WatchedKernels(std::unique_ptr<Kernels> inner, Uploads& uploads)
      : owner_(std::move(inner)),
        inner_(dynamic_cast<SearchKernels&>(*owner_)),
        uploads_(uploads) {}

  [[nodiscard]] Capacity capacity(const Form& form) const override { return inner_.capacity(form); }

  std::unique_ptr<Block> upload(const Form& form, const Rows& rows) override {
    auto block = std::make_unique<WatchedBlock>();
    block->inner = inner_.upload(form, rows);
    uploads_.push_back(block->inner);
    return block;
  }

  std::unique_ptr<Searcher> prepare(const Form& form, const SearchSize& most) override {
    auto searcher = std::make_unique<WatchedSearcher>();
    searcher->inner = inner_.prepare(form, most);
    return searcher;
  }

 private:
  std::unique_ptr<Kernels> owner_;
  SearchKernels& inner_;
  Uploads& uploads_;
};

class MatcherTest : public OnBackend {
 protected:
  static Context watched_context(Uploads& uploads, std::int64_t memory_bytes = 0) {
    Registry registry = builtin_registry();
    for (Variant& variant : registry.variants) {
      if (variant.job != job_name) continue;
      variant.build = [&uploads, build = variant.build](Device& device, ElementType type) {
        return std::make_unique<WatchedKernels>(build(device, type), uploads);
      };
    }
    return Context(std::make_unique<Engine>(
        ContextOptions{.backend = GetParam(), .memory_bytes = memory_bytes}, std::move(registry)));
  }
};

TEST_P(MatcherTest, UploadsASetOnceAndLetsGoOfItWhenItDies) {
  Uploads uploads;
  Context context = watched_context(uploads);
  {
    Matcher matcher(context);
    const Descriptors train = points({0.5, 10.5, 20.5});
    for (int row = 0; row < 3; ++row) {
      const Descriptors query = points({10.0F * static_cast<float>(row)});
      EXPECT_EQ(matcher.match(query, train, {.cross_check = true}).indices, Indices{row});
    }
    EXPECT_EQ(matcher.match(train, train).indices, (Indices{0, 1, 2}));
    ASSERT_EQ(uploads.size(), 4);
    for (int upload = 0; upload < 4; ++upload) EXPECT_EQ(uploads[upload].expired(), upload != 1);
  }
  EXPECT_TRUE(uploads[1].expired());
}

TEST_P(MatcherTest, EncodesAKeptSetAnewWhenItsPartnerOrMetricNeedsThat) {
  Matcher matcher(context());
  const Descriptors train(3, 2, std::vector<std::uint8_t>{200, 0, 1, 1, 0, 90});
  const auto best = [&](double x, double y, Metric metric) {
    return matcher.match({1, 2, std::vector{x, y}}, train, {metric}).indices.at(0);
  };
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(best(0, 60, Metric::l2), 2);
    EXPECT_EQ(best(0.5, 0.5, Metric::l2), 1);
    EXPECT_EQ(best(0.5, 0.5, Metric::dot), 0);
    EXPECT_EQ(best(0.5, 0.5, Metric::cosine), 1);
    EXPECT_EQ(best(0, 1e30, Metric::dot), 2);
  }
}

TEST_P(MatcherTest, HoldsNoMoreBlocksThanItsMemoryTakes) {
  constexpr std::int64_t memory_bytes = 400'000;
  const auto [queries, train] = measure::random_descriptors({300, 4001, 32}, 1);
  Uploads uploads;
  Context small = watched_context(uploads, memory_bytes);
  Matcher matcher(small);
  EXPECT_EQ(matcher.match(queries, train, {.k = 2, .cross_check = true}).indices,
            runnel::match(context(), queries, train, {.k = 2, .cross_check = true}).indices);
  EXPECT_GT(uploads.size(), 4);
  EXPECT_GT(std::ranges::count_if(uploads, [](const auto& block) { return block.expired(); }), 0);
}

TEST_P(MatcherTest, OutlivesItsContext) {
  const Descriptors train = points({0.5, 10.5});
  std::optional<Context> context(std::in_place, ContextOptions{.backend = GetParam()});
  Matcher first(*context);
  EXPECT_EQ(first.match(points({1}), train).indices, Indices{0});
  context.reset();
  Matcher second = std::move(first);
  EXPECT_EQ(second.match(points({9}), train).indices, Indices{1});
}

TEST_P(MatcherTest, StopsBetweenBlocksAndCanBeUsedAgain) {
  const auto [queries, train] = measure::random_descriptors({5, 4001, 32}, 2);
  Uploads uploads;
  Context small = watched_context(uploads, 400'000);
  Matcher matcher(small);
  const std::stop_source stop;
  double reached = 0;
  const auto on_progress = [&](std::string_view, double fraction) {
    reached = fraction;
    if (fraction > 0) stop.request_stop();
  };
  EXPECT_THROW(
      (void)matcher.match(queries, train, {}, {.monitor = {on_progress, stop.get_token()}}),
      Cancelled);
  EXPECT_GT(reached, 0);
  EXPECT_LT(reached, 1);
  EXPECT_EQ(matcher.match(queries, train).indices,
            runnel::match(context(), queries, train).indices);
}

TEST_P(MatcherTest, ARungRefusesAllButTheBestDotProduct) {
  const Descriptors set = points({0.5, 10.5});
  const Descriptors fine(2, 1, std::vector{0.1, 0.2});
  Matcher matcher(context());
  int rungs = 0;
  for (const Variant& variant : context().engine().registry().variants) {
    if (variant.job != job_name || variant.backend != GetParam() ||
        variant.supports(ElementType::u8)) {
      continue;
    }
    ++rungs;
    const JobOptions job{.variant = variant.name};
    EXPECT_THROW((void)matcher.match(set, set, {Metric::l2}, job), UnsupportedError);
    EXPECT_THROW((void)matcher.match(set, set, {Metric::dot, 2}, job), UnsupportedError);
    EXPECT_THROW((void)matcher.match(fine, set, {Metric::dot}, job), UnsupportedError);
  }
  if (rungs == 0) GTEST_SKIP() << "this back end has no ladder";
}

INSTANTIATE_TEST_SUITE_P(EveryBackend, MatcherTest, every_backend(), OnBackend::name);

/// The message of the InputError that `work` throws.
template <typename Work>
std::string refusal(Work work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

TEST(MatchInput, IsRefusedWithItsFault) {
  Context context({.backend = Backend::cpu});
  const auto match_with = [&](const Descriptors& train) {
    return refusal([&] { (void)runnel::match(context, points({1}), train); });
  };
  EXPECT_EQ(match_with({1, 2, std::vector<float>{1, 2}}),
            "the queries have dimension 1, and the train rows 2");
  EXPECT_EQ(refusal([] { points({1, 2, NAN}); }), "row 2 (counting from 0) holds a NaN");
  EXPECT_EQ(refusal([] { points({-INFINITY}); }), "row 0 (counting from 0) holds an infinity");
  EXPECT_THROW(Descriptors(2, 2, std::vector<float>(3)), InputError);
  EXPECT_THROW(Descriptors(2, 0, std::vector<float>()), InputError);
}

TEST(MatchInput, BadOptionsAreRefused) {
  Context context({.backend = Backend::cpu});
  const Descriptors set = points({0.5, 10.5});
  const std::vector<std::pair<MatchOptions, std::string>> refusals = {
      {{.k = 0}, "k must"},
      {{.ratio = 0}, "the ratio"},
      {{.ratio = 1.5}, "the ratio"},
      {{.ratio = NAN}, "the ratio"},
      {{.max_distance = -1}, "the largest distance"},
      {{.max_distance = NAN}, "the largest distance"},
      {{.metric = Metric::dot, .ratio = 0.8}, "a dot product"},
      {{.metric = Metric::dot, .max_distance = 1}, "a dot product"},
      {{.metric = Metric::hamming}, "hamming"},
      {{.colmap = true}, "COLMAP"}};
  for (const auto& bad : refusals) {
    const std::string message = refusal([&] { (void)runnel::match(context, set, set, bad.first); });
    EXPECT_TRUE(message.starts_with(bad.second)) << message;
  }
  EXPECT_THROW((void)runnel::match(context, set, set, {}, {Precision::i32}), UnsupportedError);
  const Descriptors many = points(std::vector<float>(100'000));
  EXPECT_THROW((void)runnel::match(context, many, set, {.k = 2'000'000'000}), MemoryError);
}

}  // namespace
}  // namespace runnel::detail::match
