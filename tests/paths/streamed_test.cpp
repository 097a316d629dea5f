// A matrix streamed through a device that is held to little memory.
#include "paths/tiles/streamed.hpp"

#include <numeric>
#include <random>

#include "on_backend.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel {
namespace {

using detail::apsp::StreamedCut;
using detail::apsp::Symmetry;

/// A long ring with a few chords, so that paths pass through many tiles.
Graph shuffled_ring(int n, bool directed, double unit = 1) {
  std::mt19937 random(n);
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  const auto weight = [&] { return unit * static_cast<double>(random() % 100); };
  std::vector<Edge> edges;
  edges.reserve(2 * n);
  // The last vertex is left out of reach.
  for (int i = 0; i < n - 1; ++i) edges.push_back({order[i], order[(i + 1) % (n - 1)], weight()});
  for (int i = 0; i < n / 16; ++i) {
    edges.push_back({order[random() % n], order[random() % (n - 1)], weight()});
  }
  return {n, edges, {.directed = directed}};
}

class Streaming : public OnBackend {
 protected:
  /// GL's panels are small enough for a tile to cross them.
  static Context held_to(std::int64_t bytes) {
    return Context(std::make_unique<detail::Engine>(
        ContextOptions{.backend = GetParam(), .memory_bytes = bytes}, detail::builtin_registry(),
        detail::LimitCaps{.buffer_bytes = 128 << 10, .texture_size = 128}));
  }

  /// Returns how it ran.
  static RunRecord expect_right(Context& held, const Graph& graph, const JobOptions& job,
                                double tolerance = 0) {
    Context on_cpu({.backend = Backend::cpu});
    const Matrix expected =
        shortest_paths(on_cpu, graph, {.precision = Precision::f64}, {Method::dijkstra}).distances;
    const auto [found, run] = shortest_paths(held, graph, job, {Method::dense});
    std::int64_t wrong = 0;
    for (std::int64_t i = 0; i < graph.vertex_count(); ++i) {
      for (std::int64_t j = 0; j < graph.vertex_count(); ++j) {
        const double error = std::abs(found.at(i, j) - expected.at(i, j));
        if (found.at(i, j) != expected.at(i, j) && !(error < tolerance * found.at(i, j))) ++wrong;
        if (!graph.directed() && found.at(i, j) != found.at(j, i)) ++wrong;
      }
    }
    EXPECT_EQ(wrong, 0) << "n and seed " << graph.vertex_count() << ", in " << run.type;
    EXPECT_EQ(run.device.backend, GetParam());
    return run;
  }
};

TEST_P(Streaming, GivesExactDistancesWhateverTheCut) {
  struct Case {
    int n;
    std::int64_t bytes;
    std::int64_t tile;
  };
  for (const auto [n, bytes, tile] :
       {Case{191, 150'000, 64}, {192, 150'000, 64}, {257, 400'000, 128}, {353, 750'000, 192}}) {
    Context held = held_to(bytes);
    for (const bool directed : {true, false}) {
      const RunRecord run = expect_right(held, shuffled_ring(n, directed), {Precision::i32});
      EXPECT_EQ(run.streamed_tile, tile) << n;
      EXPECT_EQ(run.symmetric, !directed);
    }
  }
}

TEST_P(Streaming, TakesEveryLaneAndVariant) {
  Context held = held_to(150'000);
  EXPECT_GT(expect_right(held, shuffled_ring(211, true), {}).streamed_tile, 0);
  const JobOptions floats{.precision = Precision::f32};
  EXPECT_EQ(expect_right(held, shuffled_ring(151, false, 0.37), floats, 1e-5).streamed_tile, 64);
  for (const detail::Variant& variant : held.engine().registry().variants) {
    if (variant.job != "apsp" || variant.backend != GetParam()) continue;
    SCOPED_TRACE(variant.name);
    const JobOptions job{.precision = Precision::i32, .variant = variant.name};
    EXPECT_EQ(expect_right(held, shuffled_ring(131, true), job).streamed_tile, 64);
  }
  if (GetParam() == Backend::gl_fragment) return;
  Context wider = held_to(300'000);
  const RunRecord run = expect_right(wider, shuffled_ring(151, true, 0x1p30), {});
  EXPECT_EQ(run.type, "f64");
  EXPECT_EQ(run.streamed_tile, 64);
}

TEST_P(Streaming, ReportsProgressOfTheWholeAndStops) {
  Context held = held_to(150'000);
  const Graph graph = shuffled_ring(200, true);
  std::vector<double> shares;
  std::stop_source stop;
  double stop_at = 2;
  const auto note = [&](std::string_view stage, double share) {
    if (stage == "solving") shares.push_back(share);
    if (share > stop_at) stop.request_stop();
  };
  const JobOptions job{.precision = Precision::i32, .monitor = {note, stop.get_token()}};
  expect_right(held, graph, job);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);

  stop_at = 0.4;
  EXPECT_THROW(std::ignore = shortest_paths(held, graph, job, {Method::dense}), Cancelled);
  EXPECT_LT(shares.back(), 0.5);
  expect_right(held, graph, {Precision::i32});
}

TEST_P(Streaming, IsOnlyForAMatrixThatDoesNotFit) {
  Context roomy = held_to(1'000'000);
  EXPECT_EQ(expect_right(roomy, shuffled_ring(200, true), {}).streamed_tile, 0);
  Context cramped = held_to(50'000);
  EXPECT_THROW(std::ignore = shortest_paths(cramped, shuffled_ring(200, true)), MemoryError);
}

/// A device that adds up what is allocated on it.
class MeteredDevice final : public detail::Device {
 public:
  explicit MeteredDevice(Device& real) : real_(real) {}

  [[nodiscard]] const DeviceInfo& info() const override { return real_.info(); }
  detail::Queue& queue() override { return real_.queue(); }
  std::unique_ptr<Device> open_twin() override { return real_.open_twin(); }
  std::unique_ptr<detail::Buffer> allocate(detail::Shape shape) override {
    entries += shape.rows * shape.columns;
    return real_.allocate(shape);
  }
  std::unique_ptr<detail::Buffer> borrow(void*, detail::Shape, std::int64_t) override { return {}; }
  std::optional<std::int64_t> free_bytes() override { return real_.free_bytes(); }
  [[nodiscard]] std::int64_t batch_work() const override { return real_.batch_work(); }

  std::int64_t entries = 0;

 private:
  Device& real_;
};

TEST_P(Streaming, AllocatesWhatItsCutSays) {
  using namespace detail;
  const DeviceScope scope(device());
  Engine& engine = context().engine();
  auto& kernels = engine.kernels<apsp::TileKernels>(
      *engine.registry().find("apsp", GetParam(), tuned_variant), ElementType::i32);
  const StreamedCut cut{.tile = 128, .strip = 64};
  for (const Symmetry symmetry : {Symmetry::none, Symmetry::symmetric}) {
    const apsp::Passes passes(engine, {});
    const apsp::StoredMatrix matrix = passes.allocate(engine.host(), ElementType::i32, 150, 150);
    passes.fill(matrix, {});
    MeteredDevice metered(device());
    solve_streamed(metered, kernels, matrix, cut, symmetry, {});
    EXPECT_EQ(metered.entries, cut.device_entries(symmetry));
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Streaming,
                         testing::Values(Backend::cuda, Backend::gl_compute, Backend::gl_fragment),
                         OnBackend::name);

TEST(PastHostMemory, SearchingIsSuggestedOnlyWhereItWouldFit) {
  Context context({.backend = Backend::cpu});
  const Graph vast(3'000'000, {{0, 1, 5}});
  const auto remedies = [&](const PathOptions& paths) {
    try {
      std::ignore = shortest_paths(context, vast, {}, paths);
    } catch (const MemoryError& error) {
      return std::ssize(error.remedies());
    }
    return std::ptrdiff_t{-1};
  };
  EXPECT_EQ(remedies({.method = Method::dense}), 0);
  EXPECT_EQ(remedies({.method = Method::dense, .sources = std::vector<std::int64_t>{0}}), 2);
}

TEST(StreamedCut, IsAsDeepAsTheMemoryAllowsWhateverTheMatrix) {
  for (const std::int64_t n : {40'000, 65'536, 200'000, 1'000'003}) {
    for (const Symmetry symmetry : {Symmetry::none, Symmetry::symmetric}) {
      const StreamedCut cut = StreamedCut::fitted(n, 1e9, symmetry);
      EXPECT_LE(cut.device_entries(symmetry), 1e9) << n;
      EXPECT_GE(cut.tile, 20'000) << n;
    }
  }
}

}  // namespace
}  // namespace runnel
