// NetworkX's edge lists, GML and Pajek, and the formats that are refused by name.
// tests/cli/test_library_files.py has random graphs as NetworkX and SciPy save them.
#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <random>

#include "io/scratch_folder.hpp"
#include "runnel/io.hpp"

namespace runnel::file_tests {
namespace {

class DeclaredFormat : public ScratchFolder {
 protected:
  std::string places(std::string_view content) {
    std::string text;
    for (const Position& position : read_graph(put("g", content)).positions) {
      text += fmt::format("({} {})", position.x, position.y);
    }
    return text;
  }

  static std::string gml(std::string_view edges, std::string_view more = "directed 1") {
    return fmt::format("graph [ {}\nnode [ id 1 ] node [ id 2 ]\n{}\n]\n", more, edges);
  }
};

using Networkx = DeclaredFormat;
using Gml = DeclaredFormat;
using Pajek = DeclaredFormat;

TEST_F(Networkx, TakesAnyDelimiter) {
  for (const char* delimiter : {" ", "\t", ",", ", ", ";", " | ", "::", " -> "}) {
    EXPECT_EQ(read(fmt::format("a{0}-1{0}{{'n': 1, 'weight': 4}}\n-1{0}(0, 1){0}{{'weight': 5}}\n",
                               delimiter)),
              "a -1 (0, 1): a>-1=4 -1>(0, 1)=5")
        << delimiter;
  }
  EXPECT_EQ(read("Le Mans\tUlm, Ost\t{}\n"), "Le Mans Ulm, Ost: Le Mans>Ulm, Ost=1");
}

TEST_F(Networkx, FindsTheWeightAmongAnyValues) {
  for (const char* dictionary :
       {"{'weight': np.float64(4.0)}", "{u'weight': '4'}", "{'weight': Decimal('4.0'), 7: None}",
        R"({'a': "'weight': 9, }", 'b': 'it\'s', 'weight': 4})",
        "{'a': {'weight': 9, 'b': [1, (2, 3)]}, 'weight': 4}",
        "{'geometry': <LINESTRING (0 1, 2 3...>, 'length': 4}", "{'lanes': 2, 'cost': 4}"}) {
    EXPECT_EQ(read(fmt::format("# roads\n\n1 2 {}\n", dictionary)), "1 2: 1>2=4") << dictionary;
  }
  const char* const two = "1 2 {'lanes': 2, 'toll': 3}\n";
  EXPECT_TRUE(holds(read(two), "g:1: no column is known to be the weight"));
  EXPECT_EQ(read(two, {.weight_column = "toll"}), "1 2: 1>2=3");
  EXPECT_EQ(read(two, {.unweighted = true}), "1 2: 1>2=1");
}

TEST_F(Networkx, RefusesDoubtsAndDamage) {
  const std::string first = "1 2 {'weight': 4}\n";
  EXPECT_TRUE(holds(read(first + "2 3 {}\n"), "g:2: the weight is missing"));
  EXPECT_TRUE(holds(read(first + "2 3 {'weight': [1, 2]}\n"), "g:2: the weight \"[1, 2]\" is not"));
  EXPECT_TRUE(holds(read(first + "2 3 {'weight': 4\n"), "g:2: expected two ends and a dictionary"));
  EXPECT_TRUE(holds(read(first + "2 3 {'weight: 4}\n"), "g:2: the dictionary is damaged"));
  EXPECT_TRUE(holds(read(first + "#ai #ml {'weight': 4}\n"), "g:2: this line could be a comment"));
  EXPECT_TRUE(holds(read(first + "2 3 {'a': " + std::string(1 << 20, '[') + "}"), "over 256 deep"));
  for (const char* line : {"Le Mans Ulm {'a': 1, 'b': 2}\n", "Ulm, Ost,Bonn,{}\n"}) {
    EXPECT_TRUE(holds(read(line, {.unweighted = true}), "is not just two ends")) << line;
  }
}

TEST_F(Networkx, LeavesAColumnOfDictionariesToTheEdgeList) {
  EXPECT_EQ(read("from\tto\tcost\ttags\na\tb\t3\t{}\n"), "a b: a>b=3");
}

TEST_F(Gml, IsUndirectedUnlessItSaysOtherwise) {
  const std::string edge = "edge [ source 1 target 2 ]";
  EXPECT_EQ(read(gml(edge, "")), "1 2: 1>2=1 2>1=1");
  EXPECT_EQ(read(gml(edge + " directed 1", "")), "1 2: 1>2=1");
  EXPECT_EQ(read(gml("edge [ source 1 target 2 directed 1 ] edge [ source 2 target 2 ]", "")),
            "1 2: 1>2=1 2>2=1");
  EXPECT_EQ(read(gml("edge [ source 1 target 2 directed 0 ]")), "1 2: 1>2=1 2>1=1");
}

TEST_F(Gml, FindsTheWeightAsEachToolWritesIt) {
  for (const char* attributes :
       {"weight 4 value 9", "id 7 value 4.0", "value 9 cost 4", "key 0 weight NP.FLOAT64(4.0)",
        "weight \"4\" graphics [ weight 9 ]", "label \"] # [\" # weight 9\n length 4.E+00"}) {
    EXPECT_EQ(read(gml(fmt::format("edge [ source 1 target 2 {} ]", attributes))), "1 2: 1>2=4")
        << attributes;
  }
  EXPECT_EQ(read(gml("edge [ root_index -1 target 2 source 1 graphics [ Line [ ] ] ]")),
            "1 2: 1>2=1");
  EXPECT_EQ(read(gml("edge [ source 1 target 2 weight +INF ]")), "1 2:");
  for (const char* list : {"weight 1 weight 2", "weight [ mean 2 ]"}) {
    EXPECT_TRUE(holds(read(gml(fmt::format("edge [ source 1 target 2 {} ]", list))),
                      "g:3: the weight \"[...]\" is not a number"));
  }
}

TEST_F(Gml, KeepsLabelsThatTellTheNodesApartAndPositions) {
  const auto nodes = [](std::string_view one, std::string_view two,
                        std::string_view creator = "yFiles") {
    return fmt::format("Creator \"{}\"\ngraph\n[\nnode[id 5 {}]node[id 3 {}]]", creator, one, two);
  };
  EXPECT_EQ(read(nodes("label \"K&#246;ln\"", "label \"a &quot;&amp; b & <c\"")),
            "Köln a \"& b & <c:");
  EXPECT_EQ(read(nodes("name \"a\"", "name \"b\"")), "a b:");
  EXPECT_EQ(read(nodes("label \"a\"", "label \"a\"")), "3 5:");
  EXPECT_EQ(places(nodes("lon 1 lat 2", "lon 3 lat 4")), "(3 4)(1 2)");
  EXPECT_EQ(places(nodes("graphics [ x 1 y 2 ]", "graphics [ x 3 y 4 ]")), "(3 -4)(1 -2)");
  EXPECT_EQ(places(nodes("graphics [ x 1 y 2 ]", "graphics [ x 3 y 4 ]", "Gephi")), "(3 4)(1 2)");
  EXPECT_EQ(places(nodes("graphics [ x 1 y 2 ]", "")), "");
}

TEST_F(Gml, RefusesDamage) {
  EXPECT_TRUE(holds(read("graph [\nnode [ id 1 ]\n"), "g:2: the file is cut short"));
  EXPECT_TRUE(holds(read(gml("") + gml("")), "g:5: the file holds more than one graph"));
  EXPECT_TRUE(holds(read(gml("node [ id 1 ]")), "g:3: two nodes are \"1\""));
  EXPECT_TRUE(holds(read(gml("edge [ source 1 target 3 ]")), "g:3: this edge ends at \"3\""));
  EXPECT_TRUE(holds(read(gml("edge [ source 1 ]")), "g:3: this edge lacks a source or a target"));
  EXPECT_TRUE(holds(read(gml("edge [ source 1 source 2 ]")), "g:3: there must be just one source"));
  EXPECT_TRUE(holds(read(gml("edge [ weight 1 5 ]")), "g:3: expected a key, not \"5\""));
  EXPECT_TRUE(holds(read(gml("label \"a")), "g:3: a string is not closed"));
  EXPECT_TRUE(holds(read(gml("node [ id 3 graph [ edge [ ] ] ]")), "g:3: an edge lies within"));
  std::string deep;
  for (int depth = 0; depth < 100000; ++depth) deep += "a [ ";
  EXPECT_TRUE(holds(read(gml(deep)), "g:3: lists nest over 256 deep"));
}

TEST_F(Pajek, ReadsEachKindOfSection) {
  const auto three = [&](const std::string& sections) { return read("*Vertices 3\n" + sections); };
  EXPECT_EQ(three("*Arcs\n1 2 2.5 c Red\n*Edges\n2 3 l \"a b\"\n"), "1 2 3: 1>2=2.5 2>3=1 3>2=1");
  EXPECT_EQ(three("*arcslist\n1 2 -3\n*EDGESLIST\n2 3\n1\n"), "1 2 3: 1>2=1 1>3=1 2>3=1 3>2=1");
  EXPECT_EQ(three("*Matrix\n0 4 0\n0 0\n5\n0 0 0\n"), "1 2 3: 1>2=4 2>3=5");
  EXPECT_EQ(three("*Arcs :1 \"a\"\n1 2 0\n*Arcs 1\n2: 2 3 7 [1-5]\n"), "1 2 3: 1>2=0 2>3=7");
  EXPECT_EQ(read("*Vertices 3 1\n*Matrix\n4 5\n"), "1 2 3: 1>2=4 1>3=5 2>1=4 3>1=5");
  EXPECT_EQ(read("% a\n*Network a\n*Vertices 2\n*Arcs\n1 2\n*Partition b\n*Vertices 2\n1\n1\n"),
            "1 2: 1>2=1");
  const GraphFile file = read_graph(put("g", "*Vertices 2\n*Arcs\n*Edges\n1 2\n"));
  EXPECT_FALSE(file.graph.directed());
  EXPECT_FALSE(file.record.weighted);
}

TEST_F(Pajek, KeepsLabelsThatTellTheVerticesApartAndPositions) {
  const auto two = [](const std::string& vertices) {
    return "*Vertices 2\n" + vertices + "*Arcs\n1 2\n";
  };
  EXPECT_EQ(read(two("2 b&#34;\n1 \"Le Mans\"\n")), "Le Mans b\": Le Mans>b\"=1");
  EXPECT_EQ(read(two("1 8\n2 7\n")), "8 7: 8>7=1");
  EXPECT_EQ(read(two("1 a\n2 a\n")), "1 2: 1>2=1");
  EXPECT_EQ(read(two("2 a\n")), "1 2: 1>2=1");
  EXPECT_EQ(places(two("1 a 0.5 0.25 0.5\n2 b 1 1 0.5\n")), "(0.5 0.75)(1 0)");
  EXPECT_EQ(places(two("1 a 7 50 ellipse\n2 b 8 51 ellipse\n")), "(7 50)(8 51)");
  EXPECT_EQ(places(two("1 a 0.0 0.0 ellipse\n2 b 0.0 0.0 ellipse\n")), "");
}

TEST_F(Pajek, RefusesDamage) {
  for (const auto& [rest, cause] : std::map<std::string, std::string>{
           {"1 a\n", "g: there is no *Arcs"},
           {"1 a\n1 b\n*Arcs\n", "g:3: vertex 1 is already on line 2"},
           {"*Arcs\n0 1\n", "g:3: vertex \"0\" is not among 1 to 2"},
           {"*Arcs\n1\n", "g:3: expected two vertices"},
           {"*Arcs\n1 2 1 500\n", "g:3: expected two vertices"},
           {"*Arcs\n1 2 NA\n", "g:3: the weight \"NA\" is not a number"},
           {"*Edges 2\n1 2\n", "g:2: this line declares 2 edges, but 1 follow"},
           {"*Matrix\n0 1\n", "g:2: the matrix ends after 1 of 2 rows"},
           {"*Matrix\n0 1 0\n1\n", "g:3: this line does not fit a matrix of 2 x 2"},
           {"*Events\n", "g:2: the section \"*Events\" cannot be read"},
           {"*Arcs\n*Network b\n*Vertices 1\n", "g:4: the file holds more than one network"}}) {
    EXPECT_TRUE(holds(read("*Vertices 2\n" + rest), cause));
  }
  EXPECT_TRUE(holds(read("*Edges\n1 2 3\n"), "g:1: expected *Vertices"));
  EXPECT_TRUE(holds(read("*Vertices 2147483648\n*Arcs\n"), "g:1: a graph has at most"));
}

TEST_F(Pajek, RandomSectionsGiveTheirArcs) {
  std::printf("seed %d\n", GTEST_FLAG_GET(random_seed));
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  for (int round = 0; round < 200; ++round) {
    const int n = up_to(7);
    std::vector<Edge> arcs;
    std::string text = fmt::format("*Vertices {}\r\n", n);
    for (int section = up_to(4); section > 0; --section) {
      const bool both_ways = up_to(2) == 1;
      const bool is_list = up_to(2) == 1;
      text += fmt::format("*{}{}\r\n", both_ways ? "Edges" : "Arcs", is_list ? "list" : "");
      for (int row = up_to(5); row > 1; --row) {
        const int from = up_to(n);
        text += fmt::format("{:{}}", from, up_to(6));
        for (int count = is_list ? up_to(3) : 1; count > 0; --count) {
          const int to = up_to(n);
          const double weight = is_list ? 1 : (up_to(400) - 9) / 4.0;
          text += is_list ? fmt::format(" {}", to) : fmt::format("\t{} {}", to, weight);
          arcs.push_back({from - 1, to - 1, weight});
          if (both_ways) arcs.push_back({to - 1, from - 1, weight});
        }
        text += "\r\n";
      }
    }
    ASSERT_EQ(read(text), describe(Graph(n, arcs, {.first_label = 1}))) << text;
  }
}

TEST_F(DeclaredFormat, ThoseWithColumnsKeepAndShowThem) {
  for (const std::string& content :
       {std::string("1 2 {'weight': 4, 'toll': 7}\n2 1 {'weight': 5, 'toll': nan}\n"),
        gml("edge [ source 1 target 2 weight 4 toll 7 ] edge [ source 2 target 1 weight 5 ]"),
        std::string(
            "<graphml><key id='weight'/><key id='toll'/><graph><node id='1'/><node id='2'/>"
            "<edge source='1' target='2'><data key='weight'>4</data><data key='toll'>7</data>"
            "</edge><edge source='2' target='1'><data "
            "key='weight'>5</data></edge></graph></graphml>"),
        std::string("<NUMBER OF NODES> 2\n<NUMBER OF LINKS> 2\n~\tfrom\tto\tfftt\ttoll\t;\n"
                    "\t1\t2\t4\t7\t;\n\t2\t1\t5\t\t;\n")}) {
    const LinkTable table = read_graph(put("g", content), {.kept_columns = {"Toll"}}).links;
    ASSERT_EQ(table.columns.size(), 1U) << content;
    EXPECT_EQ(fmt::format("{} {}", table.columns[0].name, table.columns[0].values),
              "toll [7, nan]");
    EXPECT_EQ(table.links.at(1).weight, 5);
    EXPECT_TRUE(holds(read(content, {.kept_columns = {"fare"}}), "there is no column \"fare\""));

    const GraphPreview preview = preview_graph_file(path("g"));
    EXPECT_EQ(preview.columns.at(3), "toll");
    EXPECT_EQ(preview.rows.at(0), (std::vector<std::string>{"1", "2", "4", "7"}));
    EXPECT_EQ(preview.weight, 2U);
  }
}

TEST_F(DeclaredFormat, AnOptionThatItHasNoUseForIsAnError) {
  const char* const pajek = "*Vertices 1\n*Arcs\n";
  for (const ReadOptions& options :
       std::initializer_list<ReadOptions>{{.direction_column = "oneway"},
                                          {.separator = Separator::comma},
                                          {.decimal = DecimalMark::comma},
                                          {.labels = LabelKind::text},
                                          {.skip_lines = 1}}) {
    EXPECT_TRUE(holds(read(pajek, options), ", and this is pajek"));
    EXPECT_TRUE(holds(read(gml(""), options), ", and this is gml"));
  }
  EXPECT_TRUE(holds(read(pajek, {.kept_columns = {"3"}}), "further columns, and this is pajek"));
  EXPECT_TRUE(holds(read(",a,b\na,0,1\nb,2,0\n", {.kept_columns = {"3"}}), "and this is matrix"));
  EXPECT_EQ(read(",a,b\na,0,1\nb,2,0\n", {.separator = Separator::comma}), "a b: a>b=1 b>a=2");
}

TEST_F(DeclaredFormat, OthersAreRefusedByName) {
  for (const auto& [content, name] : std::map<std::string, std::string>{
           {"<?xml version='1.0'?>\n<gexf/>", "GEXF"},
           {"<graph label='a' xmlns='http://www.cs.rpi.edu/XGMML'>\n</graph>", "XGMML"},
           {"1 pp 2\n2 pd 3\n4\n", "SIF"},
           {"# a\nb 1\nc 2\n# b\nc 3\n", "LGL"},
           {"NAME : a\nEDGE_WEIGHT_TYPE : GEO\nNODE_COORD_SECTION\n1 2 3\n", "TSPLIB"},
           {"#a.py\n# GMT Mon Jan  1 10:00:00 2024\n# \n0 1 2\n1 2 0\n", "an adjacency list"},
           {"0 1\n1 {'weight': 4}\n1 0\n", "a multiline adjacency list"},
           {"/* a */\nstrict digraph G\n{\ngraph [a=1]\na -> b\n}\n", "Graphviz DOT"},
           {"DL n = 3\nformat = edgelist1\ndata:\n1 2 3\n", "UCINET DL"},
           {"# a\nLEDA.GRAPH\nvoid\nint\n", "LEDA"},
           {"33D32945 STP File, STP Format Version 1.0\nE 1 2 3\n", "SteinLib STP"},
           {"nodedef>name VARCHAR\na\nedgedef>node1,node2\na,a\n", "GDF"},
           {"[\n[1, 2, 3],\n[2, 3, 4]\n]\n", "JSON"},
           {R"({"source": 1, "target": 2, "data": {}})", "JSON"}}) {
    EXPECT_TRUE(holds(read(content, {.unweighted = true}), "UnsupportedError g: this is " + name));
  }
  for (const char* name : {"g.sif", "g.lgl", "g.tsp", "g.adjlist", "g.GEXF"}) {
    EXPECT_TRUE(holds(read("1 2 3\n", {.weight_column = "3"}, name), "which cannot be read; "));
    EXPECT_EQ(read("1 2 3\n", {.format = GraphFormat::edges}, name), "1 2: 1>2=3");
  }
}

TEST_F(DeclaredFormat, TheirWordsMayStillBeLabels) {
  for (const char* content : {"graph digraph 3\n", "graph [draft] 3\n", "dl pp 3\n", "{a},{b},3\n",
                              "[[a]],[[b]],3\n", "*a *b 3\n", "graph theory {'weight': 3}\n"}) {
    EXPECT_TRUE(holds(read(content, {}, "g.net"), "=3")) << content;
  }
}

}  // namespace
}  // namespace runnel::file_tests
