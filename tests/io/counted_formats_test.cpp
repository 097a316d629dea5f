// DIMACS and Matrix Market.
#include "io/scratch_folder.hpp"

namespace runnel::file_tests {
namespace {

class Dimacs : public ScratchFolder {};

TEST_F(Dimacs, KeepsEveryDeclaredVertex) {
  EXPECT_EQ(read("c roads\np sp 3 1\nc x\na 2 3 -5\n"), "1 2 3: 2>3=-5");
  EXPECT_EQ(read("P edge 2 1\r\nE 1 2\r\n"), "1 2: 1>2=1 2>1=1");
  EXPECT_EQ(read_graph(put("g", "p sp 2000000000 1\na 1 2 5\n")).graph.vertex_count(), 2000000000);
}

TEST_F(Dimacs, RefusesWhatDisagreesWithItsCounts) {
  EXPECT_EQ(read("p sp 3 1\na 2 4 1\n"), "InputError g:2: vertex \"4\" is not among 1 to 3");
  EXPECT_TRUE(holds(read("p sp 3 1\na 0 1 1\n"), "g:2: vertex \"0\""));
  EXPECT_TRUE(holds(read("p sp 3 99999999999999\na 1 2 1\n"), "g:1: the file is cut short"));
  EXPECT_TRUE(holds(read("p sp 3 1\na 1 2 1\na 2 3 1\n"), "g:3: there are more edges"));
  EXPECT_TRUE(holds(read("p sp 3000000000 0\n"), "g:1: a graph has at most"));
  EXPECT_TRUE(holds(read("p sp -3 0\n", {}, "g.gr"), "g.gr:1: \"-3\" is not a count"));
}

TEST_F(Dimacs, RefusesOtherLines) {
  EXPECT_TRUE(holds(read("p sp 3 1\na 1 2\n"), "g:2: expected"));
  EXPECT_TRUE(holds(read("p min 3 1\na 1 2 0 4 1\n"), "g:2: expected"));
  EXPECT_TRUE(holds(read("p sp 3 2\na 1 2 1\ne 2 3 1\n"), "g:3: the file mixes"));
  EXPECT_TRUE(holds(read("p edge 3 2\ne 1 2 1\ne 2 3\n"), "g:3: some edges have a weight"));
  EXPECT_TRUE(holds(read("a 1 2 1\n", {.format = GraphFormat::dimacs}), "g:1: expected \"p sp"));
  EXPECT_TRUE(holds(read("c only\n", {}, "g.gr"), "there is no line"));
  EXPECT_TRUE(holds(read("p sp 1 0\n", {.weight_column = "3"}), "only an edge list has columns"));
}

class MatrixMarket : public ScratchFolder {
 protected:
  std::string read_kind(const char* rest, const ReadOptions& options = {}) {
    return read(std::string("%%MatrixMarket matrix ").append(rest), options);
  }
};

TEST_F(MatrixMarket, ReadsCoordinates) {
  const char* const general = "coordinate real general\n% x\n3 3 2\n1 2 0\n3 1 2.5\n";
  EXPECT_EQ(read_kind(general), "1 2 3: 1>2=0 3>1=2.5");
  EXPECT_EQ(read_kind(general, {.zero = Zero::none, .unweighted = true}), "1 2 3: 3>1=1");
  EXPECT_EQ(read_kind("Coordinate Pattern Symmetric\n2 2 1\n2 1\n"), "1 2: 1>2=1 2>1=1");
}

TEST_F(MatrixMarket, ReadsArraysByColumns) {
  EXPECT_EQ(read_kind("array integer general\n2 2\n0\n3\n4\n0\n"), "1 2: 1>2=4 2>1=3");
  EXPECT_EQ(read_kind("array real symmetric\n2 2\n0\n3\n0\n", {.duplicates = Duplicates::sum}),
            "1 2: 1>2=3 2>1=3");
  EXPECT_TRUE(holds(read_kind("array real general\n2 2\n0\n0\n4\n0\n"), "[zero edge] [zero none]"));
}

TEST_F(MatrixMarket, RefusesWhatIsNoGraph) {
  EXPECT_TRUE(holds(read_kind("coordinate complex general\n1 1 0\n"), "UnsupportedError"));
  EXPECT_TRUE(holds(read_kind("coordinate real skew-symmetric\n1 1 0\n"), "UnsupportedError"));
  EXPECT_TRUE(holds(read_kind("array pattern general\n1 1\n"), "g:1: an array cannot"));
  EXPECT_TRUE(holds(read_kind("coordinate real general\n"), "sizes is missing"));
  EXPECT_TRUE(
      holds(read_kind("coordinate real general\n2 3 0\n"), "g:2: a graph's matrix is square"));
  EXPECT_TRUE(holds(read_kind("coordinate real general\n2 2 1\n1 2\n"), "g:3: expected 3 numbers"));
  EXPECT_TRUE(
      holds(read_kind("coordinate real general\n2 2 2\n1 2 1\n"), "g:2: the file is cut short"));
  EXPECT_TRUE(
      holds(read_kind("array real general\n999999999 999999999\n1\n"), "g:2: 1 values do not"));
  EXPECT_TRUE(holds(read("2 2 1\n1 2 1\n", {}, "g.mtx"), "g.mtx:1: expected a banner"));
}

}  // namespace
}  // namespace runnel::file_tests
