// One query, on every back end: its outputs, arrays on the device, and what crosses the bus.
#include <atomic>
#include <cmath>
#include <deque>

#include "core/matrix_source.hpp"
#include "generate/generate.hpp"
#include "graph/graph_data.hpp"
#include "measure/problems/testbed.hpp"
#include "measure/verify/verify.hpp"
#include "on_backend.hpp"
#include "paths/bands/passes.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail {
namespace {

using apsp::infinity;

/// Everything that a query can give, as plain numbers.
struct AllOutputs {
  AllOutputs(Context& context, const Graph& graph, PathQuery query, const JobOptions& job = {}) {
    std::vector<Matrix> parts;
    query.summary = query.vertex_stats = true;
    query.take_rows = [&](std::int64_t, const Matrix& rows) { parts.push_back(rows); };
    query.take_predecessors = [&](std::int64_t first, const Array& rows) {
      EXPECT_EQ(first * graph.vertex_count(), std::ssize(predecessors));
      append(predecessors, Matrix(rows));
    };
    answer = solve_paths(context, graph, query, job);
    // Read only now, since a part that was kept must outlast those that follow it.
    for (const Matrix& part : parts) append(distances, part);
    part_count = std::ssize(parts);
    for (const VertexStats& some : answer.vertex_stats) {
      stats.insert(stats.end(),
                   {static_cast<double>(some.reach), some.eccentricity, some.harmonic_closeness,
                    some.sum, some.closeness, some.efficiency});
    }
  }

  static void append(std::vector<double>& to, const Matrix& rows) {
    for (std::int64_t i = 0; i < rows.rows(); ++i) {
      to.resize(to.size() + rows.columns());
      rows.read_row(i, std::span(to).last(rows.columns()));
    }
  }

  PathAnswer answer;
  std::vector<double> distances;
  std::vector<double> predecessors;
  std::vector<double> stats;
  std::int64_t part_count = 0;
};

/// Roads with many ties and some free links, whose first vertices no path may cross.
Graph tied_roads(std::int64_t vertices, double unit) {
  std::vector<Edge> arcs = arcs_of(road_network({.vertices = vertices}).graph);
  for (Edge& arc : arcs) arc.weight = (arc.source + 2 * arc.target) % 4 * unit;
  return {vertices, arcs, {.terminals = {0, 1, 2, 3, 50}}};
}

class Queries : public OnBackend {
 protected:
  /// GL's panels are 128 or 160 wide.
  static constexpr LimitCaps small{.buffer_bytes = 128 << 10, .texture_size = 128};
  Queries() : OnBackend(small) {}

  Context searcher_{{.backend = Backend::cpu}};
};

TEST_P(Queries, GiveWhatSearchesGiveToTheBit) {
  const Graph graph = tied_roads(331, 0.25);
  PathQuery some{.paths = {.sources = {{330, 2, 2, 77}}, .targets = {{5, 2, 50, 5, 329}}}};
  some.route = {3, 300};
  for (PathQuery query : {PathQuery(), some, PathQuery{.paths = {.max_distance = 1.5}}}) {
    query.paths.method = Method::dijkstra;
    const AllOutputs expected(searcher_, graph, query);
    for (const Method method : {Method::dense, Method::sparse, Method::bellman_ford}) {
      if (method == Method::bellman_ford && GetParam() == Backend::gl_fragment) continue;
      query.paths.method = method;
      Context roomy({.backend = GetParam()});  // Relaxing needs one buffer for all vertices.
      const AllOutputs found(method == Method::bellman_ford ? roomy : context(), graph, query);
      EXPECT_EQ(found.answer.run.device.backend, GetParam());
      EXPECT_TRUE(found.distances == expected.distances);
      EXPECT_TRUE(found.predecessors == expected.predecessors);
      EXPECT_TRUE(found.stats == expected.stats);
      EXPECT_EQ(found.answer.summary.sum, expected.answer.summary.sum);
      EXPECT_EQ(found.answer.summary.unreachable_pairs, expected.answer.summary.unreachable_pairs);
      if (query.route) {
        EXPECT_EQ(found.answer.route->vertices, expected.answer.route->vertices);
      }
    }
  }
}

TEST_P(Queries, PreferFewerEdgesAndThenTheLowerVertex) {
  const Graph graph(5,
                    {{0, 2, 1}, {0, 1, 2}, {2, 3, 2}, {1, 3, 1}, {2, 1, 1}, {3, 4, 0}, {4, 3, 0}});
  const AllOutputs found(context(), graph, {.paths = {Method::dense, {{0}}}, .no_predecessor = -9});
  EXPECT_EQ(found.predecessors, (std::vector<double>{-9, 0, 0, 1, 3}));
}

TEST_P(Queries, FetchRowsInSlicesThatTheTakerMayKeep) {
  const Graph graph = tied_roads(300, 1);
  Context limited(
      std::make_unique<Engine>(ContextOptions{.backend = GetParam(), .memory_bytes = 50'000'000},
                               builtin_registry(), small));
  const AllOutputs found(limited, graph, {.paths = {Method::dense}});
  EXPECT_EQ(found.part_count, device().capabilities().runs_passes ? 5 : 1);
  EXPECT_TRUE(found.distances == AllOutputs(searcher_, graph, {}).distances);
}

TEST_P(Queries, ReadADenseGraphOnceToTraceItHoweverManySlicesThereAre) {
  constexpr std::int64_t n = 200;
  std::atomic<std::int64_t> entries_read = 0;
  const auto squares = [&](std::int64_t row, std::int64_t column, std::span<double> values) {
    entries_read += std::ssize(values);
    for (double& value : values) value = std::pow(row - column++, 2);
  };
  const Graph graph(computed_matrix(n, n, false, squares));
  Context limited({.backend = GetParam(), .memory_bytes = 300'000});
  entries_read = 0;
  std::ignore = summarize_paths(limited, graph, {}, {Method::dense});
  const std::int64_t to_solve = entries_read.exchange(0);
  const AllOutputs found(limited, graph, {.paths = {Method::dense}});
  EXPECT_EQ(found.predecessors[n - 1], n - 2);
  EXPECT_LE(entries_read - to_solve, n * n);
}

TEST_P(Queries, RefuseArraysOfTheWrongShapeOrType) {
  const Graph graph(3, {{0, 1, 1}});
  const auto ask = [&](const PathQuery& query) { return solve_paths(context(), graph, query); };
  EXPECT_THROW(ask({.distances = Array({3, 2}, std::vector<float>(6))}), InputError);
  EXPECT_THROW(ask({.distances = Array({3, 3}, std::vector<int>(9))}), InputError);
  EXPECT_THROW(ask({.predecessors = Array({3, 3}, std::vector<float>(9))}), InputError);
  EXPECT_THROW(ask({.route = VertexPair{0, 3}}), InputError);
  std::vector<float> wide(18);
  EXPECT_THROW(ask({.distances = Array(wide.data(), ElementType::f32, {3, 3}, {6, 2})}),
               InputError);
}

INSTANTIATE_TEST_SUITE_P(Backends, Queries, every_backend(), OnBackend::name);

TEST(Searches, FindARouteAloneFromItsSourceAlone) {
  constexpr std::int32_t n = 500'000;  // All pairs would take hours.
  std::vector<Edge> edges;
  for (std::int32_t i = 1; i < n; ++i) edges.push_back({i - 1, i, 1.0 + i % 2});
  Context context({.backend = Backend::cpu});
  const PathAnswer answer = solve_paths(context, Graph(n, edges), {.route = VertexPair{4, 7}});
  EXPECT_EQ(answer.route.value_or(Route()).vertices, (std::vector<std::int64_t>{4, 5, 6, 7}));
}

TEST(Searches, GiveEveryBlockInOneArithmeticWhenLateRowsOutgrowTheUnits) {
  constexpr std::int32_t n = 2600;
  const Graph graph(n,
                    {{0, 1, 0.1}, {1, 2, 0.2}, {2, 3, 1e-9}, {n - 1, n - 2, 5e6}, {n - 2, 4, 5e6}});
  Context context({.backend = Backend::cpu, .threads = 1});
  const AllOutputs found(context, graph, {.paths = {Method::dijkstra}, .route = VertexPair{0, 2}});
  EXPECT_EQ(found.part_count, 2);
  EXPECT_EQ(found.distances[2], 0.1 + 0.2);
  EXPECT_EQ(found.answer.route.value_or(Route()).distance, 0.1 + 0.2);

  const AllOutputs apart(context, graph,
                         {.paths = {Method::dijkstra, {{0}}}, .route = VertexPair{n - 1, 4}});
  EXPECT_EQ(apart.part_count, 1);
  EXPECT_EQ(apart.answer.route.value_or(Route()).distance, 1e7);
}

class GraphOnDevice : public Queries {
 protected:
  template <typename T>
  Graph sent(std::int64_t n, std::vector<T> weights, const GraphOptions& options) {
    return {context(), Matrix(Array({n, n}, std::move(weights)).to_device(context())), options};
  }
};

TEST_P(GraphOnDevice, FollowsScipysRulesInEachType) {
  const GraphOptions scipy{.directed = false, .entries = EntryRule::nonzero};
  const std::vector<double> expected{0, 2, 5, 2, 0, 3, 5, 3, 0};
  const auto check = [&]<typename T>(T none) {
    const Graph graph = sent<T>(3, {7, 2, none, 9, 0, none, 0, 3, none}, scipy);
    EXPECT_EQ(AllOutputs(context(), graph, {}).distances, expected);
    EXPECT_THROW(std::ignore = graph.edges_from(0), UnsupportedError);
  };
  check(std::uint8_t{0});
  check(std::int32_t{0});
  check(std::int64_t{0});
  check(std::nanf(""));
  check(-infinity);
  const Graph counted = sent<float>(2, {0, -4.5, 0, 0}, {.entries = EntryRule::unweighted});
  EXPECT_EQ(AllOutputs(context(), counted, {}).distances, (std::vector<double>{0, 1, infinity, 0}));
  EXPECT_THROW(sent<float>(2, {0, std::nanf(""), 0, 0}, {}), InputError);
}

TEST_P(GraphOnDevice, SettlesShortAndLongRunsOfNegativeEdgesAndNamesACycle) {
  for (const int n : {20, 200}) {
    std::vector<double> chain(n * n, infinity);
    for (int i = 0; i + 1 < n; ++i) chain[i * n + i + 1] = -0.1;
    const AllOutputs found(context(), sent(n, chain, {}), {.paths = {.sources = {{0}}}});
    EXPECT_EQ(found.distances.back(), -(n - 1) / 10.0);
    EXPECT_EQ(found.predecessors.back(), n - 2);
    chain[5 * n + 3] = 0.1;
    try {
      std::ignore = summarize_paths(context(), sent(n, chain, {}));
      FAIL() << "no cycle was found";
    } catch (const NegativeCycleError& error) {
      EXPECT_EQ(error.cycle(), (std::vector<std::int64_t>{3, 4, 5}));
    }
  }
}

TEST_P(GraphOnDevice, IsKeptInMemoryThatWasTouchedDuringTheSolve) {
  apsp::Passes passes(context().engine(), {});
  constexpr std::int64_t n = 2900;
  const apsp::StoredMatrix matrix = passes.allocate(device(), ElementType::i32, n, n);
  EXPECT_NE(passes.prepare_fetch(matrix), nullptr);
  passes.fill(matrix, std::array{Edge{n - 1, 5, 7}});
  const Matrix first = passes.fetch(apsp::Band(matrix)).matrix();
  passes.fill(matrix, {});
  EXPECT_EQ(passes.fetch(apsp::Band(matrix)).matrix().at(n - 1, 5), infinity);
  EXPECT_EQ(first.at(n - 1, 5), 7);
  EXPECT_EQ(first.at(n - 1, 6), infinity);
}

TEST_P(GraphOnDevice, PassesVerifyAcrossPanels) {
  measure::Testbed testbed(builtin_registry(), {}, {.buffer_bytes = 128 << 10, .always_u16 = true});
  for (const char* name : {"bands-islands-293", "apsp-negative-cents-53"}) {
    const auto report = measure::verify(
        testbed, {.selection = {.backend = GetParam(), .variant = "tuned", .case_name = name}});
    EXPECT_TRUE(report.succeeded()) << name;
  }
}

/// It counts one pair too few in each row.
class MiscountingPasses final : public apsp::PassKernels {
 public:
  explicit MiscountingPasses(Device& device) : sound_(apsp::build_device_passes(device)) {}

  void fill(const apsp::StoredMatrix& to, std::span<const Edge> edges, const Monitor& m) override {
    sound_->fill(to, edges, m);
  }
  void convert(const apsp::StoredMatrix& to, const apsp::Band& from, const Monitor& m) override {
    sound_->convert(to, from, m);
  }
  bool mirror(const apsp::StoredMatrix& a, const apsp::StoredMatrix& b, apsp::Mirror how) override {
    return sound_->mirror(a, b, how);
  }
  std::vector<apsp::Totals> reduce(const apsp::Band& band, const apsp::Reduce& what,
                                   const Monitor& m) override {
    std::vector<apsp::Totals> rows = sound_->reduce(band, what, m);
    if (what.by_row) --rows.back().range.count;
    return rows;
  }

 private:
  std::unique_ptr<apsp::PassKernels> sound_;
};

TEST_P(GraphOnDevice, FailsVerifyWithAWrongPass) {
  Registry registry = builtin_registry();
  for (Variant& variant : registry.variants) {
    if (variant.job != apsp::bands_job) continue;
    variant.build = [](Device& on, ElementType) { return std::make_unique<MiscountingPasses>(on); };
  }
  measure::Testbed testbed(registry, {}, {.always_u16 = true});
  const auto report = measure::verify(
      testbed, {.selection = {.backend = GetParam(), .case_name = "bands-sparse-33"}});
  EXPECT_EQ(report.count(measure::Status::pass), 0);
  EXPECT_EQ(report.results.front().reason, "the statistics of row 32 are wrong");
}

INSTANTIATE_TEST_SUITE_P(Backends, GraphOnDevice,
                         testing::Values(Backend::cuda, Backend::gl_compute), OnBackend::name);

struct Traffic {
  std::int64_t uploaded = 0;
  std::int64_t downloaded = 0;
};

/// A real device, behind a count of the bytes that cross its bus.
class CountedDevice final : public Device, public Queue {
 public:
  CountedDevice(std::unique_ptr<Device> counted, Traffic& traffic)
      : real(std::move(counted)), traffic_(traffic) {}

  /// Its tile kernels, which send nothing, are built on the real device.
  static Context context_of(Backend backend, Traffic& traffic) {
    Registry registry = builtin_registry();
    for (BackendEntry& entry : registry.backends) {
      if (entry.backend != backend) continue;
      entry.open = [&traffic, open = entry.open](const DeviceRequest& request) {
        return std::make_unique<CountedDevice>(open(request), traffic);
      };
    }
    for (Variant& variant : registry.variants) {
      if (variant.backend != backend || variant.job != "apsp") continue;
      variant.build = [build = variant.build](Device& device, ElementType type) {
        return build(*dynamic_cast<CountedDevice&>(device).real, type);
      };
    }
    return Context(std::make_unique<Engine>(ContextOptions{.backend = backend}, registry));
  }

  void upload(View to, const void* from, std::int64_t pitch) override {
    traffic_.uploaded += to.rows * to.columns * to.buffer->shape().element_bytes;
    real->queue().upload(to, from, pitch);
  }
  void download(void* to, std::int64_t pitch, View from) override {
    traffic_.downloaded += from.rows * from.columns * from.buffer->shape().element_bytes;
    real->queue().download(to, pitch, from);
  }
  void copy(View to, View from, Transpose how) override { real->queue().copy(to, from, how); }
  void launch(const Pass& pass) override { real->queue().launch(pass); }
  std::unique_ptr<Event> record() override { return real->queue().record(); }
  [[nodiscard]] std::string_view timer() const override { return real->queue().timer(); }

  [[nodiscard]] const DeviceInfo& info() const override { return real->info(); }
  [[nodiscard]] Capabilities capabilities() const override { return real->capabilities(); }
  Queue& queue() override { return *this; }
  std::unique_ptr<Buffer> allocate(Shape shape) override { return real->allocate(shape); }
  std::unique_ptr<Buffer> borrow(void*, Shape, std::int64_t) override { return nullptr; }
  std::optional<std::int64_t> free_bytes() override { return real->free_bytes(); }
  [[nodiscard]] std::int64_t batch_work() const override { return real->batch_work(); }
  [[nodiscard]] std::optional<double> relaxation_rate(ElementType type) const override {
    return real->relaxation_rate(type);
  }

  std::unique_ptr<Device> real;

 private:
  void enter() override { scopes_.emplace_back(*real); }
  void leave() noexcept override { scopes_.pop_back(); }

  Traffic& traffic_;
  std::deque<DeviceScope> scopes_;
};

class Bus : public OnBackend {};

TEST_P(Bus, CarriesTheEdgesUpAndOnlyTheAnswerDown) {
  constexpr std::int64_t n = 900;
  const Graph graph = road_network({.vertices = n}).graph;
  const std::int64_t arcs = std::ssize(graph.data().arcs);
  Traffic traffic;
  Context counted = CountedDevice::context_of(GetParam(), traffic);
  const auto ask = [&](const PathQuery& query) {
    traffic = {};
    EXPECT_EQ(solve_paths(counted, graph, query).run.device.backend, GetParam());
    EXPECT_GT(traffic.uploaded, 0);
    EXPECT_LE(traffic.uploaded, 32 * arcs + 200 * n);
    return traffic.downloaded;
  };
  // The matrix has 3,600 bytes a vertex.
  for (const Method method : {Method::dense, Method::sparse}) {
    EXPECT_LE(ask({.paths = {method}, .summary = true, .vertex_stats = true}), 150 * n);
  }
  EXPECT_LE(ask({.paths = {Method::sparse, {{1, 5}}, {{7, 8, 9}}}, .keep_distances = true}),
            80 * n);
  const Array trees({2, n}, std::vector<std::int32_t>(2 * n));
  EXPECT_LE(ask({.paths = {Method::sparse, {{1, 5}}}, .predecessors = trees}), 90 * n);
  EXPECT_GE(ask({.paths = {Method::sparse}, .keep_distances = true}), 2 * n * n);
}

INSTANTIATE_TEST_SUITE_P(Backends, Bus, testing::Values(Backend::cuda, Backend::gl_compute),
                         OnBackend::name);

}  // namespace
}  // namespace runnel::detail
