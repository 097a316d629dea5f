#include <fmt/format.h>

#include <random>

#include "io/scratch_folder.hpp"

namespace runnel::file_tests {
namespace {

class Directions : public ScratchFolder {
 protected:
  /// Such as "0>1=2 [7 8]" for each link, with its kept numbers.
  std::string links(std::string_view content, const ReadOptions& options) {
    const LinkTable table = read_graph(put("g", content), options).links;
    std::string text;
    for (std::size_t i = 0; i < table.links.size(); ++i) {
      const auto [source, target, weight] = table.links[i];
      text += fmt::format("{}{}>{}={}", i == 0 ? "" : " ", source, target, weight);
      for (const LinkColumn& column : table.columns)
        text += fmt::format("/{}", column.values.at(i));
    }
    return text;
  }
};

TEST_F(Directions, EachConventionGivesTheSameRandomNetwork) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const auto any_of = [&](const std::vector<const char*>& words) {
      return words[random() % words.size()];
    };
    std::string arcs = "from,to,cost\n";
    std::string gmns = "link_id,from_node_id,to_node_id,Directed,length\n";
    std::string osm = "u,v,oneway,length\n";
    std::string aequilibrae = "link_id,a_node,b_node,direction,time_ab,time_ba\n";
    std::string pgrouting = "id,source,target,cost,reverse_cost\n";
    for (int a = 1; a < 9; ++a) {
      const int b = a + 1 + static_cast<int>(random() % 3);
      const auto weight = random() % 50;
      const int way = static_cast<int>(random() % 3) - 1;
      if (way >= 0) arcs += fmt::format("{},{},{}\n", a, b, weight);
      if (way <= 0) arcs += fmt::format("{},{},{}\n", b, a, weight);
      const char* const truth = way == 0 ? any_of({"0", "False", "no", "F", "0.0"})
                                         : any_of({"1", "TRUE", "yes", "t", ""});
      gmns +=
          fmt::format("{0},{1},{2},{3},{4}\n", a, way < 0 ? b : a, way < 0 ? a : b, truth, weight);
      osm += fmt::format("{},{},{},{}\n", a, b, way < 0 ? "-1" : truth, weight);
      const std::string cost = std::to_string(weight);
      aequilibrae +=
          fmt::format("{0},{0},{1},{2},{3},{4}\n", a, b, way, way >= 0 ? cost : any_of({"", "0"}),
                      way <= 0 ? cost : any_of({"", "0"}));
      pgrouting += fmt::format("{0},{0},{1},{2},{3}\n", a, b, way >= 0 ? cost : "-1",
                               way <= 0 ? cost : any_of({"-7.5", ""}));
    }
    for (const bool unweighted : {false, true}) {
      const std::string expected = read(arcs, {.unweighted = unweighted});
      ASSERT_TRUE(holds(expected, "="));
      for (const std::string& content : {gmns, osm, aequilibrae, pgrouting}) {
        ASSERT_EQ(read(content, {.unweighted = unweighted}), expected) << "seed " << seed << "\n"
                                                                       << content;
        ASSERT_EQ(read_graph(path("g")).graph.edge_count(), 8);
      }
    }
  }
}

TEST_F(Directions, TheWayBackMayHaveItsOwnWeight) {
  const char* const links = "a_node,b_node,direction,distance,time_ab,time_ba\n1,2,0,9,3,4\n";
  for (const char* name : {"time", "time_ab", "TIME_BA", "6"}) {
    EXPECT_EQ(read(links, {.weight_column = name}), "1 2: 1>2=3 2>1=4") << name;
  }
  EXPECT_EQ(read(links, {.weight_column = "distance"}), "1 2: 1>2=9 2>1=9");
  EXPECT_EQ(read(links, {.direction = Direction::undirected, .weight_column = "time"}),
            "1 2: 1>2=3 2>1=3");
  EXPECT_EQ(read("from,to,time_ab,time_ba\n1,2,3,4\n2,3,5,\n"), "1 2 3: 1>2=3 2>1=4 2>3=5");
  EXPECT_TRUE(holds(read("a_node,b_node,direction,time_ab,time_ba\n1,2,0,3,\n"),
                    "g:2: the weight is missing"));
}

TEST_F(Directions, NegativeCostsBesideATwinAreNoArcsWhateverTheWeight) {
  const char* const ways =
      "source,target,length_m,cost,reverse_cost,one_way\n1,2,70,4,-4,3\n2,3,80,-1,-1,0\n3,4,90,5,6,"
      "2\n";
  EXPECT_EQ(read(ways, {.weight_column = "length_m"}), "1 2 3 4: 1>2=70 3>4=90 4>3=90");
  EXPECT_EQ(read(ways, {.weight_column = "reverse_cost"}), "1 2 3 4: 1>2=4 3>4=5 4>3=6");
  EXPECT_EQ(read_graph(path("g"), {.unweighted = true}).record.direction_column, "reverse_cost");
  EXPECT_EQ(read(ways, {.weight_column = "cost", .direction_column = "none"}),
            "1 2 3 4: 1>2=4 2>3=-1 3>4=5");
}

TEST_F(Directions, ATwoWayStreetThatIsListedTwiceGainsNoArc) {
  EXPECT_EQ(read("u,v,oneway,length\n1,2,False,3\n2,1,False,8\n2,3,False,1\n",
                 {.duplicates = Duplicates::error}),
            "1 2 3: 1>2=3 2>1=8 2>3=1 3>2=1");
  EXPECT_EQ(read("from,to,two_way\n1,2,yes\n2,3,no\n"), "1 2 3: 1>2=1 2>1=1 2>3=1");
}

TEST_F(Directions, ADirectionOfSignsIsADoubtWithoutAequilibraesEnds) {
  const char* const stops = "from,to,direction,minutes\na,b,0,4\nb,c,1,6\n";
  EXPECT_TRUE(holds(read(stops), "[direction-column direction] [direction-column none]"));
  EXPECT_EQ(read(stops, {.direction_column = "none"}), "a b c: a>b=4 b>c=6");
  EXPECT_EQ(read(stops, {.direction_column = "direction"}), "a b c: a>b=4 b>a=4 b>c=6");
  EXPECT_EQ(read_graph(path("g"), {.direction_column = "3"}).record.direction_column, "direction");
  for (const std::string rows :
       {"a,b,north,4\nb,c,south,6\n", "a,b,0,4\nb,c,90,6\n", "a,b,1,4\nb,c,1,6\n"}) {
    EXPECT_EQ(read("from,to,direction,minutes\n" + rows), "a b c: a>b=4 b>c=6") << rows;
  }
  EXPECT_EQ(read("1 2 0 5\n2 3 1 6\n", {.direction_column = "3"}), "1 2 3: 1>2=5 2>1=5 2>3=6");
}

TEST_F(Directions, OtherValuesAndRivalColumnsAreErrors) {
  EXPECT_TRUE(holds(read("u,v,oneway\n1,2,yes\n2,3,reversible\n"),
                    "g:3: the oneway \"reversible\" is not"));
  EXPECT_TRUE(holds(read("a_node,b_node,direction\n1,2,NA\n2,3,0\n"), "g:2: the direction"));
  EXPECT_TRUE(holds(read("u,v,type\n1,2,Mixed\n2,3,Undirected\n"), "[direction-column none]"));
  EXPECT_TRUE(holds(read("u,v,direction,km\n1,2,NA,5\n2,3,0,5\n"), "could be data"));
  EXPECT_TRUE(holds(read("u,v,directed\n1,2,-1\n"), "g:2: the directed \"-1\" is not"));
  EXPECT_TRUE(holds(read("u,v,oneway,directed\n1,2,yes,0\n"), "[direction-column COLUMN]"));
  EXPECT_TRUE(holds(read("u,v\n1,2\n", {.direction_column = "way"}), "there is no column \"way\""));
}

TEST_F(Directions, KeptColumnsFollowEachLinkInTheFilesOrder) {
  EXPECT_EQ(
      links("from,to,time,toll\nb,a,1,0.5\na,b,2,\nb,a,3,7\n", {.kept_columns = {"toll", "3"}}),
      "0>1=1/0.5/1 1>0=2/nan/2 0>1=3/7/3");
  EXPECT_EQ(links("a_node,b_node,direction,time,toll_ab,toll_ba\n1,2,0,9,3,4\n2,3,-1,8,,5\n",
                  {.kept_columns = {"toll"}}),
            "0>1=9/3 1>0=9/4 2>1=8/5");
  EXPECT_EQ(links("3 1 7\n1 2 5\n", {.direction = Direction::undirected, .kept_columns = {"3"}}),
            "0>1=5/5 1>0=5/5");
  EXPECT_EQ(links("a,b,1\n", {}), "");
  EXPECT_TRUE(
      holds(read("from,to,time,name\na,b,1,Elm\n", {.kept_columns = {"name"}}), "is not a number"));
}

}  // namespace
}  // namespace runnel::file_tests
