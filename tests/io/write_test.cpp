#include <fmt/core.h>

#include <cstring>
#include <limits>

#include "generate/generate.hpp"
#include "io/graphs/graph_writer.hpp"
#include "io/scratch_folder.hpp"

namespace runnel::file_tests {
namespace {

constexpr double no_path = std::numeric_limits<double>::infinity();

class WriteMatrix : public ScratchFolder {
 protected:
  using ScratchFolder::ScratchFolder;

  /// Large enough for several tasks and rounds, whose ends fall inside pages.
  void expect_large_round_trip(std::string_view name, int threads) {
    const Matrix matrix = detail::random_matrix(2111, 1009, {-5, 1e6}, threads);
    write_matrix(path(name), matrix, {.threads = threads});
    const Matrix back = read_matrix(path(name)).matrix;
    ASSERT_EQ(back.rows(), matrix.rows());
    std::vector<double> expected(matrix.columns());
    std::vector<double> actual(matrix.columns());
    for (std::int64_t row = 0; row < matrix.rows(); ++row) {
      matrix.read_row(row, expected);
      back.read_row(row, actual);
      ASSERT_TRUE(actual == expected) << name << ", row " << row << ", seed " << threads;
    }
  }
};

TEST_F(WriteMatrix, WritesShortestDigitsInCsv) {
  write_matrix(path("d.csv"), Matrix(1, 4, std::vector<float>{0.1F, 1e10F, -0.0F, 1e-9F}));
  EXPECT_EQ(content_of("d.csv"), ",0,1,2,3\n0,0.1,10000000000,0,1e-09\n");
  write_matrix(path("d.csv"), Matrix(1, 3, std::vector<double>{0.1 + 0.2, 1e18, no_path}));
  EXPECT_EQ(content_of("d.csv"), ",0,1,2\n0,0.30000000000000004,1e+18,inf\n");
}

TEST_F(WriteMatrix, GuardsLabelsAndReadsThemBack) {
  const std::vector<std::string> labels{"=1+1", "'=x", "-5",  "@a,b", "say \"hi\"",
                                        " x",   "#1",  "007", "a;b;c"};
  const Matrix matrix = detail::random_matrix(9, 9, {}, 3);
  write_matrix(path("d.csv"), matrix, {.labels = {labels, labels}});
  EXPECT_TRUE(
      holds(content_of("d.csv"), ",'=1+1,''=x,-5,\"'@a,b\",\"say \"\"hi\"\"\",\" x\",\"#1\",007,"));
  EXPECT_EQ(labels_of(read_graph(path("d.csv")).graph).rows, labels);
  EXPECT_EQ(describe(read_matrix(path("d.csv")).matrix), describe(matrix));
}

TEST_F(WriteMatrix, ListsReachablePairsInLongForm) {
  write_matrix(path("d"), Matrix(2, 2, std::vector<double>{0, 0, no_path, 0}),
               {.format = MatrixFormat::long_csv,
                .labels = {{"a", "b"}, {"a", "b"}},
                .omit_self_pairs = true});
  EXPECT_EQ(content_of("d"), "origin,destination,distance\na,b,0\n");
}

TEST_F(WriteMatrix, PutsLabelsBesideNpy) {
  write_matrix(path("d.npy"), Matrix(1, 1, std::vector<float>{2}), {.labels = {{"a"}, {"a"}}});
  EXPECT_TRUE(
      holds(content_of("d.npy"), "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1), }"));
  EXPECT_EQ(content_of("d.npy").size(), 128 + 4);
  EXPECT_EQ(content_of("d.labels.txt"), "a\n");

  write_matrix(path("e.npy"), Matrix(1, 2, std::vector<double>{0.1, no_path}),
               {.labels = {{"a"}, {"b", "c"}}});
  EXPECT_EQ(describe(read_matrix(path("e.npy")).matrix), "0.1 inf");
  EXPECT_EQ(content_of("e.columns.txt"), "b\nc\n");
  EXPECT_EQ(listing(), "d.labels.txt d.npy e.columns.txt e.npy e.rows.txt");
}

TEST_F(WriteMatrix, WritesInt32OnlyWhereItFits) {
  write_matrix(path("d.out"),
               Matrix(1, 4, std::vector<double>{-2147483648.0, 0, 1073741822, no_path}));
  const std::string bytes = content_of("d.out");
  std::vector<std::int32_t> values(bytes.size() / 4);
  std::memcpy(values.data(), bytes.data(), bytes.size());
  EXPECT_EQ(values, (std::vector<std::int32_t>{-2147483647 - 1, 0, 1073741822, 1073741823}));

  for (const double misfit : {0.5, 1073741823.0, 6e9, -2147483649.0}) {
    const Matrix matrix(1, 3, std::vector<double>{1, misfit, 2});
    const std::string error = error_of([&] { write_matrix(path("d.out"), matrix); });
    EXPECT_TRUE(holds(error, "UnsupportedError d.out: "));
    EXPECT_TRUE(holds(error, fmt::format("[0, 1] is {} [output-format npy]", misfit)));
    EXPECT_EQ(content_of("d.out"), bytes);
  }
}

TEST_F(WriteMatrix, WritesEmptyMatrices) {
  write_matrix(path("d.npy"), Matrix());
  write_matrix(path("d.bin"), Matrix());
  EXPECT_EQ(read_graph(path("d.npy")).graph.vertex_count(), 0);
  EXPECT_EQ(std::filesystem::file_size(path("d.bin")), 0);
}

TEST_F(WriteMatrix, RefusesBadRequests) {
  const auto attempt = [&](std::string_view name, const WriteOptions& options) {
    return error_of(
        [&] { write_matrix(path(name), Matrix(1, 1, std::vector<float>{0}), options); });
  };
  EXPECT_TRUE(holds(attempt("d.xyz", {}), "[output-format npy]"));
  EXPECT_TRUE(
      holds(attempt("d.csv", {.labels = {{"a", "b"}, {}}}), "2 labels were given for 1 rows"));
  EXPECT_TRUE(holds(attempt("d.npy", {.labels = {{"a\nb"}, {}}}), "does not fit on one line"));
  EXPECT_EQ(listing(), "");
}

TEST_F(WriteMatrix, RoundTripsOnAnyNumberOfThreads) {
  expect_large_round_trip("d.npy", 1);
  expect_large_round_trip("d.npy", 3);
  expect_large_round_trip("d.csv", 2);
}

class WriteMatrixInMemory : public WriteMatrix {
 protected:
  WriteMatrixInMemory() : WriteMatrix("/dev/shm") {}
};

TEST_F(WriteMatrixInMemory, RoundTripsThroughAMapping) {
  expect_large_round_trip("d.npy", 5);
}

class WriteGraph : public ScratchFolder {
 protected:
  /// Vertex numbers and weights alone: some formats label from 0, and some from 1.
  static std::string arcs_of(const Graph& graph) {
    std::string text = std::to_string(graph.vertex_count());
    for (std::int64_t vertex = 0; vertex < graph.vertex_count(); ++vertex) {
      for (const Edge& arc : graph.edges_from(vertex)) {
        text += fmt::format(" {}>{}={}", arc.source, arc.target, arc.weight);
      }
    }
    return text;
  }

  void expect_round_trip(const Graph& graph, std::string_view name) {
    write_graph(path(name), graph);
    EXPECT_EQ(arcs_of(read_graph(path(name)).graph), arcs_of(graph)) << name;
  }
};

TEST_F(WriteGraph, RoundTripsThroughEveryFormat) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    detail::GraphRecipe recipe{.vertices = static_cast<std::int64_t>(5 + 3 * seed),
                               .edges_per_vertex = 2,
                               .weights = {-20, 20, seed % 3 == 0},
                               .directed = seed % 2 == 0,
                               .seed = seed};
    const Graph graph = detail::random_graph(recipe);
    for (const char* name : {"g.csv", "g.mtx", "g.gr", "g.npy"}) expect_round_trip(graph, name);
    if (!recipe.weights.fractional) expect_round_trip(graph, "g.bin");
    recipe.weights = {0, 255};
    expect_round_trip(detail::complete_graph(recipe), "g.u8");
  }
}

TEST_F(WriteGraph, RefusesWhatAFormatCannotHold) {
  const auto attempt = [&](std::string_view name, double weight, GraphFormat format = {}) {
    const Graph graph(2, {{0, 1, weight}, {1, 0, 1}});
    return error_of([&] { write_graph(path(name), graph, {.format = format}); });
  };
  EXPECT_TRUE(holds(attempt("g.bin", 0.5), "UnsupportedError"));
  EXPECT_TRUE(holds(attempt("g.bin", 3e9), "UnsupportedError"));
  EXPECT_TRUE(holds(attempt("g.u8", 256), "UnsupportedError"));
  EXPECT_TRUE(holds(attempt("g.u8", no_path), "UnsupportedError"));
  EXPECT_TRUE(holds(attempt("g", 1, GraphFormat::metis), "UnsupportedError"));
  EXPECT_TRUE(holds(attempt("g.xyz", 1), "InputError"));
  EXPECT_EQ(listing(), "");
}

}  // namespace
}  // namespace runnel::file_tests
