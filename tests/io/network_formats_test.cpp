// METIS, TNTP and GraphML.
#include <fmt/core.h>

#include "io/scratch_folder.hpp"

namespace runnel::file_tests {
namespace {

class Metis : public ScratchFolder {
 protected:
  std::string metis(std::string_view content) { return read(content, {}, "g.graph"); }
};

TEST_F(Metis, TakesTwoListingsForOneEdge) {
  const char* const content = "% roads\n4 2 1\n2 5\n1 5 4 7\n\n% the last\n2 7\n\n";
  const char* const expected = "1 2 3 4: 1>2=5 2>1=5 2>4=7 4>2=7";
  EXPECT_EQ(read(content, {.duplicates = Duplicates::sum}), expected);
  EXPECT_EQ(read(content, {.duplicates = Duplicates::error}), expected);
  const GraphFile file = read_graph(put("g", content));
  EXPECT_EQ(file.record.format, GraphFormat::metis);
  EXPECT_EQ(file.record.skipped_lines, 3);
  EXPECT_EQ(file.graph.edge_count(), 2);
  EXPECT_FALSE(file.graph.directed());
}

TEST_F(Metis, PassesOverSizesAndWeightsOfVertices) {
  EXPECT_EQ(metis("2 1\n2\n1\n"), "1 2: 1>2=1 2>1=1");
  EXPECT_EQ(metis("2 1 10\n9 2\n9 1\n"), "1 2: 1>2=1 2>1=1");
  EXPECT_EQ(metis("2 1 011 2\n9 9 2 4\n9 9 1 4\n"), "1 2: 1>2=4 2>1=4");
  EXPECT_EQ(metis("2 1 111\n9 9 2 4\n9 9 1 4\n"), "1 2: 1>2=4 2>1=4");
}

TEST_F(Metis, LeavesATableOfNoExtensionToTheEdgeList) {
  const char* const triangle = "3 3\n2 3\n1 3\n1 2\n";
  EXPECT_EQ(read(triangle), "1 2 3: 1>2=1 1>3=1 2>3=1");
  EXPECT_EQ(metis(triangle), "1 2 3: 1>2=1 1>3=1 2>1=1 2>3=1 3>1=1 3>2=1");
  EXPECT_EQ(read("3 2\n2\n1 3\n2\n"), "1 2 3: 1>2=1 2>1=1 2>3=1 3>2=1");
}

TEST_F(Metis, RefusesWhatDisagreesWithItself) {
  EXPECT_TRUE(holds(metis("3 1\n2\n1\n"), "g.graph:1: the file is cut short"));
  EXPECT_TRUE(holds(metis("2000000000 1\n2\n1\n"), "g.graph:1: the file is cut short"));
  EXPECT_TRUE(holds(metis("2 1\n2\n1\n1\n"), "g.graph:4: there are more lines"));
  EXPECT_TRUE(holds(metis("2 2\n2\n1\n"), "g.graph:1: this line declares 2 edges, but 1"));
  EXPECT_TRUE(holds(metis("3 1\n\n1\n\n"), "g.graph:3: vertex 2 lists 1, but line 2 does not"));
  EXPECT_TRUE(holds(metis("2 1 1\n2 4\n1 5\n"), "g.graph:2: vertex 1 lists 2, but line 3"));
  EXPECT_TRUE(holds(metis("2 1 1\n2 4\n1\n"), "g.graph:3: a weight is missing"));
  EXPECT_TRUE(holds(metis("2 1\n1\n0\n"), "g.graph:3: vertex \"0\" is not among 1 to 2"));
  EXPECT_TRUE(holds(metis("1 2 7\n"), "[format edges]"));
}

class Tntp : public ScratchFolder {
 protected:
  const std::string head_ =
      "<NUMBER OF ZONES> 2\t\t\n<NUMBER OF NODES> 4\n<FIRST THRU NODE> 3\n<NUMBER OF LINKS> 2\n"
      "<END OF METADATA>\n\n";
  const std::string links_ = "\t1\t3\t900\t8\t0\t;\n~ a bridge\n3 2 900 9 2.5;\n";
};

TEST_F(Tntp, WeighsByFreeFlowTimeUnlessAsked) {
  for (const char* header :
       {"", "~\tinit_node\tterm_node\tcapacity\tlength\tfree_flow_time\t;\n",
        "~ Tail  Head  Capacity (veh/h)  Length (ft)  Free Flow Time (min) ;\n"}) {
    const std::string content = head_ + header + links_;
    EXPECT_EQ(read(content), "1 2 3 4: 1>3=0 3>2=2.5") << header;
    EXPECT_EQ(read(content, {.weight_column = "Length"}), "1 2 3 4: 1>3=8 3>2=9") << header;
    EXPECT_EQ(read(content, {.weight_column = "3"}), "1 2 3 4: 1>3=900 3>2=900") << header;
    EXPECT_EQ(read(content, {.unweighted = true}), "1 2 3 4: 1>3=1 3>2=1") << header;
  }
  EXPECT_EQ(read(head_ + "~ from to capacity fftt length\n" + links_), "1 2 3 4: 1>3=8 3>2=9");
  EXPECT_TRUE(holds(read(head_ + "~ from to lanes length toll\n" + links_),
                    "there is no column \"free_flow_time\""));
}

TEST_F(Tntp, NeverPassesOverAHeaderThatMovesTheTime) {
  for (const char* header :
       {"~\tA\tB\tcapacity\tfree_flow_time\tlength\t;\n",
        "~ from to capacity fftt length\n~ links from zones to nodes\n",
        "~ Init node Term node Capacity Free Flow Time (min) Speed limit ;\n"}) {
    EXPECT_EQ(read(head_ + header + links_), "1 2 3 4: 1>3=8 3>2=9") << header;
  }
  const std::string unclear = head_ + "~ from to lane count free_flow_time length\n" + links_;
  EXPECT_TRUE(holds(read(unclear), "g:7: this line speaks of the free-flow time"));
  EXPECT_TRUE(holds(read(unclear, {.weight_column = "length"}), "[weight N]"));
  EXPECT_EQ(read(unclear, {.weight_column = "4"}), "1 2 3 4: 1>3=8 3>2=9");
  EXPECT_EQ(read(unclear, {.unweighted = true}), "1 2 3 4: 1>3=1 3>2=1");
}

TEST_F(Tntp, TakesUnnamedLastColumnsAfterTheStandardOnes) {
  const std::string links = "\t1\t3\t900\t8\t4\t50\t6\t1;\n\t3\t2\t900\t9\t2\t50\t7\t1;\n";
  for (const char* header :
       {"~\tInit node\tTerm node\tCapacity\tLength\tFree Flow Time\tSpeed limit\tToll\t\n",
        "~ from to capacity length fftt speed limit toll ;\n"}) {
    EXPECT_EQ(read(head_ + header + links), "1 2 3 4: 1>3=4 3>2=2") << header;
    EXPECT_EQ(read(head_ + header + links, {.weight_column = "toll"}), "1 2 3 4: 1>3=6 3>2=7");
  }
  // The name that is missing may be any of them.
  for (const char* header :
       {"~\tfrom\tto\tlength\tfftt\tspeed\n", "~\tfrom\tto\tcapacity\t\tlength\tfftt\n"}) {
    EXPECT_TRUE(holds(read(head_ + header + links), "[weight N]")) << header;
  }
}

TEST_F(Tntp, TakesAnEmptyCellInAColumnThatItDoesNotUse) {
  const std::string whole = "\t3\t2\t900\t9\t2\t1\t;\n";
  const std::string header = "~\tfrom\tto\tcapacity\tlength\tfftt\tb\t;\n";
  for (const char* link :
       {"\t1\t3\t\t8\t4\t1\t;\n", "\t1\t3\t900\t8\t4\t\t;\n", "\t1\t3\t\t\t4\t1;\n"}) {
    EXPECT_EQ(read(head_ + whole + link), "1 2 3 4: 1>3=4 3>2=2") << link;
    EXPECT_EQ(read(head_ + link + whole), "1 2 3 4: 1>3=4 3>2=2") << link;
    EXPECT_EQ(read(head_ + header + link + link), "1 2 3 4: 1>3=4") << link;
  }
  EXPECT_TRUE(
      holds(read(head_ + whole + "\t1\t3\t900\t8\t\t1\t;\n"), "g:8: the weight is missing"));
  EXPECT_TRUE(holds(read(head_ + whole + "\t\t3\t2\t8\t4\t1\t;\n"), "g:8: vertex \"\" is not"));
  EXPECT_EQ(read(head_ + "1\t\t3\t\t900\t8\t4\t;\n3\t\t2\t\t900\t9\t2\t;\n"),
            "1 2 3 4: 1>3=4 3>2=2");
}

TEST_F(Tntp, KeepsPathsOutOfZones) {
  const GraphFile file = read_graph(put("g", head_ + links_));
  EXPECT_EQ(file.graph.terminals(), (std::vector<std::int64_t>{0, 1}));
  EXPECT_EQ(file.zones, 2);
  EXPECT_EQ(file.record.weight_column, "free_flow_time");
  EXPECT_EQ(file.record.skipped_lines, 2);
  const GraphFile open = read_graph(path("g"), {.through_zones = true});
  EXPECT_TRUE(open.graph.terminals().empty());
  EXPECT_EQ(open.zones, 2);
}

TEST_F(Tntp, TakesIdsThatAllLieBeyondItsCount) {
  const std::string head = "<NUMBER OF NODES> 3\n<NUMBER OF LINKS> 2\n<END OF METADATA>\n";
  EXPECT_EQ(read(head + "90 70 1 1 4 ;\n70 75 1 1 5 ;\n"), "70 75 90: 70>75=5 90>70=4");
  EXPECT_TRUE(holds(read(head + "90 70 1 1 4 ;\n70 90 1 1 5 ;\n"), "g:1: this line declares 3"));
}

TEST_F(Tntp, RefusesDamage) {
  EXPECT_TRUE(holds(read(head_ + "1 3 9 8 1 ;\n"), "g:4: the file is cut short"));
  EXPECT_TRUE(holds(read(head_ + "1 3 9 8 1 ;\n3 2 9 8\n"), "g:8: expected 5 fields"));
  EXPECT_TRUE(holds(read(head_ + "1 3 9 8 1 ;\n3 2 9 8 1"), "g:8: the file is cut short"));
  EXPECT_TRUE(holds(read(head_ + "1 5 9 8 1 ;\n"), "g:7: vertex \"5\" is not among 1 to 4"));
  EXPECT_TRUE(holds(read(head_ + links_ + "1 2 9 8 1 ;\n"), "g:10: there are more edges"));
  EXPECT_TRUE(holds(read("<NUMBER OF ZONES> 9\n<NUMBER OF NODES> 4\n<NUMBER OF LINKS> 0\n"),
                    "g:1: <NUMBER OF ZONES> is beyond the last node"));
  EXPECT_TRUE(holds(read("<NUMBER OF ZONES> 2\n<TOTAL OD FLOW> 6\nOrigin 1\n"), "_net.tntp"));
  EXPECT_TRUE(holds(read(head_ + links_, {.source_column = "2"}), "only an edge list"));
}

class Graphml : public ScratchFolder {
 protected:
  /// The keys are on line 2, the graph starts on line 3, and its content on line 4.
  static std::string document(std::string_view keys, std::string_view content,
                              std::string_view direction = "directed") {
    return fmt::format("<graphml>\n{}\n<graph edgedefault='{}'>\n{}\n</graph></graphml>\n", keys,
                       direction, content);
  }

  static std::string key(std::string_view domain, std::string_view id, std::string_view name) {
    return fmt::format("<key for='{}' id='{}' attr.name='{}' attr.type='string'/>", domain, id,
                       name);
  }

  std::string places(const std::string& content) {
    std::string text;
    for (const Position& position : read_graph(put("g", content)).positions) {
      text += fmt::format("({} {})", position.x, position.y);
    }
    return text;
  }

  const std::string nodes_ = "<node id='a'/><node id='b'/><node id='c'/>";
};

TEST_F(Graphml, WeighsByWeightOrElseLength) {
  const std::string edge = nodes_ +
                           "<edge source='a' target='b'><data key='0'> 2.5 </data>"
                           "<data key='1'>7</data></edge>";
  const std::string both = document(key("edge", "0", "length") + key("all", "1", "Weight"), edge);
  EXPECT_EQ(read(both), "a b c: a>b=7");
  EXPECT_EQ(read(both, {.weight_column = "length"}), "a b c: a>b=2.5");
  EXPECT_EQ(read(both, {.unweighted = true}), "a b c: a>b=1");
  EXPECT_EQ(read(document(key("edge", "0", "length") + key("edge", "1", "travel_time"), edge)),
            "a b c: a>b=2.5");
  EXPECT_TRUE(holds(read(document(key("edge", "0", "lanes") + key("edge", "1", "ref"), edge)),
                    "3 \"lanes\", 4 \"ref\" [weight COLUMN] [unweighted]"));
  EXPECT_EQ(read(document(key("edge", "0", "weight"), nodes_ + "<edge source='a' target='b'/>")),
            "a b c: a>b=1");
}

TEST_F(Graphml, FillsInDefaultsAndJoinsKeysOfOneName) {
  const std::string edges = nodes_ +
                            "<edge source='a' target='b'><data key='0'>2</data></edge>"
                            "<edge source='a' target='c'><data key='1'>0.5</data></edge>\n"
                            "<edge source='b' target='c'/>";
  const std::string first = key("edge", "0", "weight");
  EXPECT_EQ(
      read(document(first + "<key id='1' attr.name='weight'><default>9</default></key>", edges)),
      "a b c: a>b=2 a>c=0.5 b>c=9");
  EXPECT_EQ(read(document(first + key("edge", "1", "weight"), edges)),
            "InputError g:5: the weight is missing [unweighted]");
}

TEST_F(Graphml, HoldsToEachEdgesDirection) {
  const std::string plain = nodes_ + "<edge source='a' target='b'/>";
  EXPECT_FALSE(read_graph(put("g", document("", plain, "undirected"))).graph.directed());
  const std::string mixed =
      document("", plain + "<edge source='b' target='c' directed='true'/>", "undirected");
  EXPECT_EQ(read(mixed), "a b c: a>b=1 b>a=1 b>c=1");
  EXPECT_EQ(read_graph(path("g")).graph.edge_count(), 2);
  EXPECT_EQ(read(document("", plain + "<edge source='b' target='c' directed='false'/>")),
            "a b c: a>b=1 b>c=1 c>b=1");
}

TEST_F(Graphml, OrdersNodesAsAnEdgeListDoesAndPlacesThem) {
  const auto nodes = [](std::string_view last) {
    return fmt::format(
        "<edge source='10' target='9'/><node id='10'><data key='0'>1</data><data key='1'>2</data>"
        "</node><node id='9'><data key='0'>-3.5</data>{}</node>",
        last);
  };
  const std::string placed = nodes("<data key='1'>4</data>");
  const std::string x_y = key("node", "0", "x") + key("node", "1", "y");
  EXPECT_EQ(read(document(x_y, placed)), "9 10: 10>9=1");
  EXPECT_EQ(places(document(x_y, placed)), "(-3.5 4)(1 2)");
  EXPECT_EQ(places(document(key("node", "0", "Lat") + key("node", "1", "Lon"), placed)),
            "(4 -3.5)(2 1)");
  EXPECT_EQ(places(document(x_y, nodes(""))), "");
}

TEST_F(Graphml, TakesTheNamesThatIgraphAndYedKeepApart) {
  const auto igraph = [](std::string_view second) {
    return document(key("node", "v_name", "name"),
                    fmt::format("<node id='n0'><data key='v_name'>A&amp;E</data></node>"
                                "<node id='n1'><data key='v_name'>{}</data></node>"
                                "<edge source='n0' target='n1'/>",
                                second));
  };
  EXPECT_EQ(read(igraph("K&#246;ln")), "A&E Köln: A&E>Köln=1");
  EXPECT_EQ(read(igraph("A&amp;E")), "n0 n1: n0>n1=1");

  const auto drawn = [](std::string_view label, int x) {
    return fmt::format(
        "<data key='0'><y:ShapeNode><y:Geometry x='{}' y='10' width='4' height='2'/>"
        "<y:NodeLabel>{}<y:LabelModel/></y:NodeLabel></y:ShapeNode></data>",
        x, label);
  };
  const std::string yed = document(
      "<key for='node' id='0' yfiles.type='nodegraphics'/>"
      "<key for='edge' id='1' yfiles.type='edgegraphics'/>",
      "<node id='n0'>" + drawn("Hall", 0) + "<graph><node id='n0::n0'>" + drawn("Desk", 6) +
          "</node></graph></node><edge source='n0' target='n0::n0'><data key='1'>"
          "<y:PolyLineEdge><y:EdgeLabel>3</y:EdgeLabel></y:PolyLineEdge></data></edge>");
  EXPECT_EQ(read(yed, {.weight_column = "label"}), "Hall Desk: Hall>Desk=3");
  EXPECT_TRUE(holds(read(yed), "3 \"label\" [weight COLUMN]"));
  const GraphFile file = read_graph(path("g"), {.unweighted = true});
  ASSERT_EQ(file.positions.size(), 2);
  EXPECT_EQ(file.positions[1].x, 8);
  EXPECT_EQ(file.positions[1].y, -11);
}

TEST_F(Graphml, NestsToAnyDepth) {
  constexpr int depth = 50'000;
  std::string content;
  for (int level = 0; level < depth; ++level)
    content += fmt::format("<node id='{}'><graph>", level);
  for (int level = 0; level < depth; ++level) content += "</graph></node>";
  EXPECT_EQ(read_graph(put("g", document("", content))).graph.vertex_count(), depth);
}

TEST_F(Graphml, TakesAKeyThatIsDeclaredForNodes) {
  const std::string edge = nodes_ + "<edge source='a' target='b'><data key='0'>5</data></edge>";
  EXPECT_EQ(read(document(key("node", "0", "weight"), edge)), "a b c: a>b=5");
  EXPECT_EQ(read(document(key("edge", "0", "weight") + key("node", "0", "age"), edge)),
            "a b c: a>b=5");
  EXPECT_EQ(read(document(key("node", "0", "weight"), nodes_ + "<edge source='a' target='b'/>")),
            "a b c: a>b=1");
}

TEST_F(Graphml, RefusesDamage) {
  const std::string whole = document("", nodes_);
  EXPECT_TRUE(holds(read(whole.substr(0, whole.size() - 19)), "g:4: the XML is cut short"));
  EXPECT_TRUE(holds(read(whole + whole), "g:6: expected one element \"graphml\""));
  EXPECT_TRUE(holds(read("<?xml version='1.0'?>\n<svg/>"), "but found \"svg\""));
  EXPECT_TRUE(holds(read(document("<graph/>", nodes_)), "g:3: the file holds more than one"));
  EXPECT_TRUE(holds(read(document("", nodes_ + nodes_)), "g:4: two nodes are \"a\""));
  EXPECT_TRUE(holds(read(document("", "<node/>")), "g:4: this node has no id"));
  EXPECT_TRUE(holds(read(document("", "<hyperedge/>")), "g:4: a graph with a <hyperedge>"));
  EXPECT_TRUE(holds(read(document("", nodes_, "both")), "g:3: edgedefault cannot be \"both\""));
  EXPECT_TRUE(holds(read(document("", nodes_ + "<edge source='a' target='z'/>")),
                    "g:4: this edge ends at \"z\""));
  EXPECT_TRUE(holds(read(document("", nodes_ + "<edge source='a' target='b'><data key='weight'>5"
                                               "</data></edge>")),
                    "g:4: there is no <key> for edges with the id \"weight\""));
  EXPECT_TRUE(holds(read("<!DOCTYPE graphml [<!ENTITY a 'b'>]>" + whole), "declares entities"));
  EXPECT_EQ(read("<!DOCTYPE graphml SYSTEM 'missing.dtd'>" + whole), "a b c:");
}

}  // namespace
}  // namespace runnel::file_tests
