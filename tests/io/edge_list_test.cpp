#include <fmt/core.h>
#include <sys/stat.h>

#include <fstream>
#include <thread>

#include "io/scratch_folder.hpp"

namespace runnel::file_tests {
namespace {

class EdgeList : public ScratchFolder {};

TEST_F(EdgeList, ReadsOneGraphHoweverItIsSaved) {
  for (const char* content : {
           "a,b,1.5\nb,c,2\n",
           "a b 1.5\r\nb  c\t2",
           "a\tb\t1.5\rb\tc\t2\r",
           "a|b|1.5\n\nb|c|+2\n",
           "a b 1,5\nb c 2,0\n",
           "a, b, 1.5,\nb, c, 2,\n",
           "\"a\",\"b\",\"1,5\"\n\"b\",\"c\",\"2\"\n",
           "\xEF\xBB\xBFLinks;;\r\n;;\r\nFrom;To;Distance\r\na;b;1,5\r\nb;c;2\r\n;;\r\n",
           "sep=;\nSOURCE;TARGET;WEIGHT\na;b;1.5\nb;c;2\n",
           "My road links\nfrom to cost\na b 1.5\nb c 2\n",
           "Roads as surveyed\n\na,b,1.5\nb,c,2\n",
           "# roads\n2\na b 1.5\n% the old bridge is shut\nb c 2\n",
           "3 2\na b 1.5\nb c 2\n",
           "travelTime,toNode,fromNode\n1.5,b,a\n2,c,b\n",
           "length,node1,node2,weight\n9,a,b,1.5\n9,b,c,2\n",
           ",u,v,key,length\n0,a,b,0,1.5\n1,b,c,0,2\n",
           "route_id,here,there,km\n7,a,b,1.5\n8,b,c,2\n",
           "# target source weight\nb a 1.5\nc b 2\n",
           "# length from to\n\n1.5 a b\n2 b c\n",
           "# length from to\n# -----\n1.5 a b\n2 b c\n",
           "0,1,2\na,b,1.5\nb,c,2\n",
           "a,b,1.5\n\xEF\xBB\xBF# part two\n\xEF\xBB\xBF\"b\",c,2\n",
           "a b 1.5\n\xEF\xBB\xBF\xEF\xBB\xBF\n\nb c 2\n",
           "from,to,weight,type\na,b,1.5,\nb,c,2,road\n",
       }) {
    EXPECT_EQ(read(content), "a b c: a>b=1.5 b>c=2") << content;
  }
}

TEST_F(EdgeList, KeepsLabelsAsText) {
  EXPECT_EQ(read("a|b; c|1\nb; c|d|2\n"), "a b; c d: a>b; c=1 b; c>d=2");
  EXPECT_EQ(read("10 9\n9 007\n007 7\n"), "007 7 9 10: 007>7=1 9>007=1 10>9=1");
  EXPECT_EQ(read("70000000000000000000 -3\n-20 5\n"),
            "-20 -3 5 70000000000000000000: -20>5=1 70000000000000000000>-3=1");
  EXPECT_EQ(
      read("90000000000000000002 90000000000000000001\n"),
      "90000000000000000001 90000000000000000002: 90000000000000000002>90000000000000000001=1");
  EXPECT_EQ(read("2000000000 5\n5 7\n"), "5 7 2000000000: 5>7=1 2000000000>5=1");
  EXPECT_EQ(read("10 9\n9 x\n"), "10 9 x: 10>9=1 9>x=1");
  EXPECT_EQ(read("\"a,\"\"b\"\"\",New York,1\n"), "a,\"b\" New York: a,\"b\">New York=1");
  EXPECT_EQ(read("7 8\t5\n8 9\t6\n9 7\t1\n7 9\t2\n"), "7 8 9: 7>8=5 7>9=2 8>9=6 9>7=1");
}

TEST_F(EdgeList, FindsEachOfManyLabelsAgain) {
  constexpr int count = 1009;
  for (const char* form :
       {"n{}", "\"a name, of 23 bytes: {}\"", "{}00001", "{}00000000000000000001"}) {
    const auto label = [&](int i) { return fmt::format(fmt::runtime(form), i % count + 1); };
    std::string content = "from,to,weight\n";
    for (int i = 0; i < count; ++i) content += fmt::format("{},{},{}\n", label(i), label(i + 1), i);
    const Graph graph = read_graph(put("g", content)).graph;
    ASSERT_EQ(graph.vertex_count(), count) << form;
    for (int i = 0; i < count; ++i) ASSERT_EQ(graph.edges_from(i).at(0).target, (i + 1) % count);
  }
}

TEST_F(EdgeList, TellsCountsFromAnEdge) {
  EXPECT_EQ(read("4 1\n1 2 5\n"), "1 2 3 4: 1>2=5");
  EXPECT_EQ(read("3 1 9\n0 2 5\n"), "0 1 2: 0>2=5");
  EXPECT_EQ(read("3 1 9\n1 4 5\n"), "1 3 4: 1>4=5 3>1=9");
  EXPECT_EQ(read("3 1 9\n1 2 5\n", {.first_line = FirstLine::edge}), "1 2 3: 1>2=5 3>1=9");
  EXPECT_EQ(read("3 7\n1 2\n", {.first_line = FirstLine::header}), "1 2: 1>2=1");
  EXPECT_EQ(read("4 3\n1 2 5\n2 3 1\n"),
            "InputError g:1: the file is cut short: this line declares 3 edges, but 2 follow");
  EXPECT_TRUE(holds(read("2 1\n1 3 5\n"), "g:1: the labels below do not fit"));
  EXPECT_TRUE(holds(read("3 2 9\n1 2 5\n", {.first_line = FirstLine::counts}), "cut short"));
  EXPECT_TRUE(holds(read("a b\n", {.first_line = FirstLine::counts}), "expected the counts"));
}

TEST_F(EdgeList, TakesOneUsualNameForAHeader) {
  EXPECT_EQ(read("Origin,City\na,b\n"), "a b: a>b=1");
  EXPECT_EQ(read("source,a\na,sink\n"), "source a sink: source>a=1 a>sink=1");
}

TEST_F(EdgeList, ChoosesColumnsOrListsThem) {
  const char* const two = "from,to,length,time\na,b,100,3\n";
  EXPECT_EQ(read(two),
            "InputError g:1: more than one column could be the weight; the columns are "
            "1 \"from\", 2 \"to\", 3 \"length\", 4 \"time\" [weight COLUMN] [unweighted]");
  EXPECT_EQ(read(two, {.weight_column = "TIME"}), "a b: a>b=3");
  EXPECT_EQ(read(two, {.source_column = "2", .target_column = "from", .weight_column = "3"}),
            "b a: b>a=100");
  EXPECT_EQ(read(two, {.unweighted = true}), "a b: a>b=1");
  EXPECT_TRUE(holds(read(two, {.weight_column = "5"}), "there is no column \"5\""));
  EXPECT_TRUE(holds(read(two, {.source_column = "1", .weight_column = "1"}), "used twice"));
  EXPECT_TRUE(holds(read(two, {.weight_column = "3", .unweighted = true}), "cannot have"));
  EXPECT_TRUE(holds(read("from,to,x,x\na,b,1,2\n", {.weight_column = "x"}), "several columns"));
  EXPECT_TRUE(holds(read("from,to,line\n1,2,7\n"), "no column is known to be the weight"));
  EXPECT_TRUE(holds(read("from,to,start_time\n1,2,7\n"), "no column is known to be the weight"));
  EXPECT_TRUE(holds(read("1 2 3 4\n5 6 7 8\n"), "which columns are its ends"));
  EXPECT_EQ(read("a,b,\nb,c,\n"), "InputError g:1: the weight is missing [unweighted]");
  EXPECT_TRUE(holds(read("from_x,from_y,to\n1,2,7\n"), "could be the source"));
  EXPECT_TRUE(holds(read("id,name,weight\n1,2,7\n"), "no column is left to be the target"));
}

TEST_F(EdgeList, HoldsToTheFilesWordOnDirection) {
  const char* const both_ways = "1 2: 1>2=1 2>1=1";
  EXPECT_EQ(read("# Undirected graph: x.txt\n1\t2\n"), both_ways);
  EXPECT_EQ(read("% sym unweighted\n1 2\n", {.direction = Direction::directed}), both_ways);
  EXPECT_EQ(read("# Directed graph\n1 2\n", {.direction = Direction::undirected}), both_ways);
  EXPECT_EQ(read("Source,Target,Type\n1,2,Undirected\n"), both_ways);
  EXPECT_EQ(read("Source,Target,Type\n1,2,Undirected\n2,3,Directed\n"), "1 2 3: 1>2=1 2>1=1 2>3=1");
  EXPECT_EQ(read_graph(path("g")).graph.edge_count(), 2);
  EXPECT_TRUE(holds(read("Source,Target,Type\n1,2,Directed\n2,3,Both\n"), "g:3: the type"));
  EXPECT_EQ(
      read("Source,Target,Type\n1,2,Undirected\n2,1,Directed\n", {.duplicates = Duplicates::sum}),
      "1 2: 1>2=1 2>1=2");
  EXPECT_TRUE(holds(read("% bip unweighted\n1 2\n"), "UnsupportedError"));
}

TEST_F(EdgeList, AppliesTheRuleForDuplicates) {
  EXPECT_EQ(read("a,b,1\na,b,2\n", {.duplicates = Duplicates::sum}), "a b: a>b=3");
  EXPECT_TRUE(holds(read("a,b,1\na,b,2\n", {.duplicates = Duplicates::error}),
                    "InputError g: more than one edge joins a and b [duplicates min]"));
}

TEST_F(EdgeList, NamesTheLineOfABadRow) {
  for (const auto& [row, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"b,c,NaN", "the weight \"NaN\" is not a number"},
           {"b,c,5 km", "the weight \"5 km\" is not a number"},
           {"b,c,", "the weight is missing"},
           {"b,c,-inf", "a weight cannot be minus infinity"},
           {"b,c,1e999", "the weight \"1e999\" is beyond"},
           {"b,c,9007199254740993", "the weight \"9007199254740993\" is too large"},
           {"b,c,\"2,5\"", "the weights mix decimal points and commas"},
           {"b,c", "expected 3 fields, but found 2"},
           {"b,c,1,2", "expected 3 fields, but found 4"},
           {"b,,1", "an end of the edge is missing"},
           {"\"b,c,1", "a quote is not closed"},
           {"#b,c,1", "\"#b,c,1\" could be a comment or an edge"},
           {"b,c,9.007199254740993e15", "the weight \"9.007199254740993e15\" is too large"},
           {"K\x1Bln,c,1", "the label \"K\\x1bln\" holds a control"},
       }) {
    EXPECT_TRUE(holds(read(fmt::format("from,to,weight\na,b,1.5\n{}\nc,d,1\n", row)),
                      fmt::format("InputError g:3: {}", cause)));
  }
  EXPECT_EQ(read("a,b,9007199254740994\nb,c,inf\n"), "a b c: a>b=9007199254740994");
  EXPECT_EQ(read("a,b,\u22120.5\n"), "a b: a>b=-0.5");
  EXPECT_TRUE(holds(read("a b \u22121,234\n"), "could mark decimals or thousands"));
  EXPECT_EQ(read("a,b,1e30\nb,c,1.000000000000000020e+30\n"), "a b c: a>b=1e+30 b>c=1e+30");
}

TEST_F(EdgeList, IgnoresWeightsButNotMissingEdges) {
  const ReadOptions unweighted{.unweighted = true};
  EXPECT_EQ(read("a,b,5\nb,c,inf\nc,a,?\n", unweighted), "a b c: a>b=1 c>a=1");
  EXPECT_EQ(read("from,to,line,cost\na,b,inf,\nb,c,2,Infinity\n", unweighted), "a b c: a>b=1");
  EXPECT_EQ(read("1,2,n/a\n2,3,5\n", unweighted), "1 2 3: 1>2=1 2>3=1");
}

TEST_F(EdgeList, NeverTakesADamagedFirstRowForATitle) {
  for (const char* content : {"a,b\nb,c,1\nc,d,2\n", "1 2 3 4\n2 3 1\n3 4 1\n", "a,b,?\nb,c,1\n",
                              "1.5 2\n2 3 1\n3 4 1\n", "from,to,line\n1,2,7,8\n2,3,7,8\n",
                              "node1,node2\nnode2,node3\n", "a,b,\"1,234\"\nb,c,12\n"}) {
    EXPECT_TRUE(holds(read(content), "InputError g:1: ")) << content;
  }
}

TEST_F(EdgeList, TakesAnUnnamedEndOnlyFromTheFirstTwoColumns) {
  for (const std::string header :
       {"flight,origin,arrival,distance", "Linie,Start,Ziel,km", "protein1,protein2,source,weight",
        "city_a,city_b,end_reason,km", "stop_id,line,to_stop,time"}) {
    EXPECT_TRUE(
        holds(read(header + "\nx,a,b,5\n"), "[source-column COLUMN] [target-column COLUMN]"))
        << header;
    EXPECT_EQ(read(header + "\nx,a,b,5\n", {.source_column = "2", .target_column = "3"}),
              "a b: a>b=5");
  }
  EXPECT_TRUE(holds(read("flight,here,there,km\nx,a,b,5\n", {.source_column = "here"}),
                    "known to be the target"));
  EXPECT_EQ(read("here,there,km\na,b,5\n", {.source_column = "there"}), "b a: b>a=5");
  EXPECT_EQ(read("flight_id,origin,arrival,km\nx,a,b,5\n"), "a b: a>b=5");
  EXPECT_EQ(read("stop_id,to_stop,line,time\na,b,x,5\n"), "a b: a>b=5");
}

TEST_F(EdgeList, DropsAFirstIdOnlyIfItCannotBeAnEnd) {
  const char* const hops = "node_id,neighbor,hops\na,b,5\n";
  for (const char* content : {hops, "stop_id,next_stop,line,time\na,b,red,5\n",
                              "run_id,stop_id,next_id,time\nx,a,b,5\n"}) {
    EXPECT_TRUE(holds(read(content), "which columns are its ends")) << content;
  }
  EXPECT_EQ(read(hops, {.weight_column = "hops"}), "a b: a>b=5");
  EXPECT_EQ(read("node_id,neighbor,weight\na,b,5\n"), "a b: a>b=5");
  EXPECT_EQ(read("user_id,item_id,note,weight\na,b,x,5\n"), "a b: a>b=5");
  EXPECT_EQ(read("flight_id,from,to\nx,a,b\n"), "a b: a>b=1");
}

TEST_F(EdgeList, NeverTakesAFirstRowForATitleOrAComment) {
  for (const char* content :
       {"Salt Lake City Denver 5\nb c 2\nc d 3\n", "Paris, TX,Dallas, TX,4\nb,c,2\nc,d,3\n",
        "a,b,1,bridge,shut\nb,c,2\nc,d,3\n", "#ai,#ml,4\nb,c,2\nc,d,3\n"}) {
    for (const FirstLine first_line : {FirstLine::automatic, FirstLine::edge}) {
      const std::string error = read(content, {.first_line = first_line});
      EXPECT_TRUE(holds(error, "InputError g:1: "));
      EXPECT_TRUE(holds(error, "in quotes"));
    }
  }
  for (const std::string title : {"Road network 2020", "# ai,ml,4", "#roads", "#a,b,km"}) {
    EXPECT_EQ(read(title + "\nb,c,2\nc,d,3\n"), "b c d: b>c=2 c>d=3") << title;
  }
  EXPECT_EQ(read("Road network of Utah 2020\n1 2 5\n2 3 1\n"), "1 2 3: 1>2=5 2>3=1");
}

TEST_F(EdgeList, NeverTakesAFirstRowForAHeader) {
  const char* const flags = "[first-line header] [first-line edge]";
  EXPECT_TRUE(holds(read("depot,1\n1,2\n2,3\n"), flags));
  EXPECT_EQ(read("depot,1\n1,2\n", {.first_line = FirstLine::edge}), "depot 1 2: depot>1=1 1>2=1");
  EXPECT_TRUE(holds(read("1,2,NA\n2,3,2\n", {.weight_column = "3"}), "g:1: the weight"));
  EXPECT_TRUE(holds(read("a,b,?\nc,d,2\n", {.weight_column = "3"}), flags));
  EXPECT_TRUE(holds(read("from,to,2020\nc,d,2\n"), flags));
}

TEST_F(EdgeList, RefusesFewerRowsThanACommentDeclares) {
  for (const std::string head : {"# Directed graph\n# Nodes: 5 Edges: 2\n",
                                 "#\n# Nodes:5\tEdges: 2\n", "% asym unweighted\n% 2 5 5\n"}) {
    EXPECT_EQ(read(head + "1 2\n"),
              "InputError g:2: the file is cut short: this line declares 2 edges, but 1 follow; if "
              "it was cut on purpose, remove this line");
    EXPECT_EQ(read(head + "1 2\n2 3\n"), "1 2 3: 1>2=1 2>3=1");
    EXPECT_EQ(read(head + "1 2\n2 3\n3 1\n"), "1 2 3: 1>2=1 2>3=1 3>1=1");
  }
  EXPECT_EQ(read("% surveyed on\n% 24 12 2020\n1 2\n"), "1 2: 1>2=1");
}

TEST_F(EdgeList, FindsCountsBelowATitleAsWideAsTheRows) {
  EXPECT_EQ(read("Road network\n4 2\n1 2\n2 3\n"), "1 2 3 4: 1>2=1 2>3=1");
  EXPECT_EQ(read("Road network\n3 1\n1 2\n", {.first_line = FirstLine::header}),
            "1 2 3: 1>2=1 3>1=1");
  EXPECT_EQ(read("from to\n3 1\n1 2\n"), "1 2 3: 1>2=1 3>1=1");
}

TEST_F(EdgeList, RecordsHowItWasRead) {
  const GraphFile file =
      read_graph(put("g", "Title\n# note\nid,to,from,cost\n1,a,b,2\n\n2,a,b,3\n"));
  EXPECT_EQ(file.graph.edge_count(), 2);
  EXPECT_EQ(file.record.format, GraphFormat::edges);
  EXPECT_EQ(file.record.source_column, "from");
  EXPECT_EQ(file.record.target_column, "to");
  EXPECT_EQ(file.record.weight_column, "cost");
  EXPECT_EQ(file.record.direction_reason, "by default");
  EXPECT_EQ(file.record.skipped_lines, 3);
  EXPECT_FALSE(read_graph(put("g", "a b\n")).record.weighted);
}

TEST_F(EdgeList, ReadsAPipe) {
  ASSERT_EQ(::mkfifo(path("pipe").c_str(), S_IRWXU), 0);
  const std::jthread writer([&] { std::ofstream(path("pipe")) << "a,b,2\n"; });
  EXPECT_EQ(describe(read_graph(path("pipe")).graph), "a b: a>b=2");
}

TEST_F(EdgeList, StopsPartWayWhenAsked) {
  std::string content;
  while (content.size() < 5'000'000) content += "1000000 2000000 3000000\n";
  std::stop_source stop;
  double reached = 0;
  const auto on_progress = [&](std::string_view, double fraction) {
    reached = fraction;
    if (fraction > 0) stop.request_stop();
  };
  EXPECT_EQ(read(content, {.monitor = {on_progress, stop.get_token()}}), "Cancelled interrupted");
  EXPECT_LT(reached, 1);
}

TEST_F(EdgeList, RefusesWhatIsNoEdgeList) {
  using namespace std::string_view_literals;
  EXPECT_EQ(read(""), "InputError g: the file is empty");
  EXPECT_EQ(read("# nothing\n"), "InputError g: the file holds no data");
  EXPECT_TRUE(holds(read("a\nb\n"), "an edge needs a source and a target"));
  EXPECT_TRUE(holds(read("a,b,0\n", {.zero = Zero::none}), "only in a matrix"));
  EXPECT_TRUE(holds(read("PK\x03\x04zip"), "UnsupportedError g: zip"));
  EXPECT_TRUE(holds(read("\x28\xB5\x2F\xFD\0"sv), "UnsupportedError g: bzip2, xz and zstd"));
  EXPECT_EQ(error_of([&] { (void)read_graph(path("none")); }),
            "InputError none: No such file or directory");
  EXPECT_TRUE(holds(error_of([&] { (void)read_graph(path(".")); }), "Is a directory"));
}

}  // namespace
}  // namespace runnel::file_tests
