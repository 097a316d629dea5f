// Files that could mean two things, and the options that settle them.
#include "io/scratch_folder.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::file_tests {
namespace {

class Doubts : public ScratchFolder {};

constexpr const char* header_or_edge = "[first-line header] [first-line edge]";
constexpr const char* which_ends = "[source-column COLUMN] [target-column COLUMN]";
constexpr const char* matrix_or_edges = "[format matrix] [format edges]";

TEST_F(Doubts, AFirstRowOfWordsIsAnEdgeOnlyIfOneComesAgain) {
  const char* const content = "Person,Friend\nAnn,Bob\n";
  EXPECT_TRUE(holds(read(content), header_or_edge));
  EXPECT_EQ(read(content, {.first_line = FirstLine::header}), "Ann Bob: Ann>Bob=1");
  EXPECT_EQ(read(content, {.first_line = FirstLine::edge}),
            "Person Friend Ann Bob: Person>Friend=1 Ann>Bob=1");
  EXPECT_EQ(read("a,b\nc,d\nd,b\n"), "a b c d: a>b=1 c>d=1 d>b=1");
  EXPECT_EQ(read("a,b,2\nc,d,3\n"), "a b c d: a>b=2 c>d=3");
  EXPECT_EQ(read("a,b\n"), "a b: a>b=1");
}

TEST_F(Doubts, PandasNumbersItsColumns) {
  for (const char* content : {"0,1,2\n0,1,50\n", "0\t1\t2\n0\t1\t50\n", "0,1\n5,6\n"}) {
    EXPECT_TRUE(holds(read(content), header_or_edge)) << content;
  }
  EXPECT_EQ(read("0,1,2\n0,1,50\n", {.first_line = FirstLine::header}), "0 1: 0>1=50");
  EXPECT_EQ(read("0,1,2\n0,1,50\n", {.first_line = FirstLine::edge}), "0 1: 0>1=2");
  EXPECT_EQ(read(",0,1,2\n0,5,6,50\n"), "5 6: 5>6=50");
  EXPECT_EQ(read("0 1 2\n1 2 5\n"), "0 1 2: 0>1=2 1>2=5");
  EXPECT_EQ(read("0,1\n1,2\n2,3\n"), "0 1 2 3: 0>1=1 1>2=1 2>3=1");
  EXPECT_EQ(read("0,1,2,3\n0,4,inf,inf\n5,0,inf,inf\ninf,inf,0,inf\ninf,inf,inf,0\n"),
            "0 1 2 3: 0>1=4 1>0=5");
}

TEST_F(Doubts, TwoSpellingsOfANumberAreOneVertex) {
  EXPECT_EQ(read("1,2.0,5\n2,3.0,4\n"), "1 2 3: 1>2=5 2>3=4");
  EXPECT_EQ(read("7 1e+05 5\n100000 -3.0 4\n-3 7 1\n"),
            "-3 7 100000: -3>7=1 7>100000=5 100000>-3=4");
  EXPECT_EQ(read("1 2 {}\n2.0 3 {}\n"), "1 2 3: 1>2=1 2>3=1");
  EXPECT_EQ(read("007,2.0,5\n2,7,4\n"), "2 007 7: 2>7=4 007>2=5");
  EXPECT_EQ(read("1,2.0,5\n2,1,4\n", {.labels = LabelKind::text}), "1 2.0 2: 1>2.0=5 2>1=4");
  EXPECT_EQ(read("1.0,2.0,5\n"), "1.0 2.0: 1.0>2.0=5");
  EXPECT_EQ(read("1.0,2.0,5\n", {.labels = LabelKind::numbers}), "1 2: 1>2=5");
  for (const char* content :
       {"from,to\n1,1.0\n1.0,1.1\n", "from,to\n1,1.000\n", "from,to\n1,1.0\nA,1\n"}) {
    EXPECT_TRUE(holds(read(content), "[labels numbers] [labels text]")) << content;
  }
}

TEST_F(Doubts, NaIsAMissingEndAmongNumbersOrQuotedLabels) {
  for (const char* rows : {"1,2\n2,NA\n", "1,2\nNULL,2\n", "\"NA\",\"b\"\n\"b\",NA\n",
                           "\"1\",\"2\"\n\"2\",\"NA\"\n", "1,Ayr\nnan,Ayr\n", "a,b\nb,\\N\n"}) {
    EXPECT_TRUE(holds(read(std::string("from,to\n") + rows), "g:3: an end of the edge")) << rows;
  }
  EXPECT_EQ(read("from,to\n1,NA\n", {.labels = LabelKind::text}), "1 NA: 1>NA=1");
  EXPECT_EQ(read("from,to\nZA,NA\n"), "ZA NA: ZA>NA=1");
  EXPECT_EQ(read("from,to\n\"ZA\",\"NA\"\n\"NA\",\"AO\"\n"), "ZA NA AO: ZA>NA=1 NA>AO=1");
}

TEST_F(Doubts, EndsAreTakenByPositionOnlyWhereNothingElseCouldBeOne) {
  for (const char* content :
       {"road,city1,city2,km\nA1,a,b,2\nA2,b,c,3\n", "road,town,next,km\nA1,a,b,2\nA2,c,d,3\n",
        "seq,x,y,km\n1,2,3,9\n2,3,1,9\n", "a\tlikes\tb\nb\towes\tc\n", "1 7 8 5\n2 8 1 5\n",
        "1 0 1 1 0\n0 1 1 0 1\n1 1 0 0 1\n"}) {
    EXPECT_TRUE(holds(read(content), which_ends)) << content;
    EXPECT_TRUE(holds(read(content, {.unweighted = true}), which_ends)) << content;
  }
  EXPECT_TRUE(holds(read("1 7 8 5\n2 8 1 5\n", {.weight_column = "4"}), which_ends));
  EXPECT_EQ(read("who,whom,since\na,b,2001\nb,c,2004\n", {.unweighted = true}),
            "a b c: a>b=1 b>c=1");
  EXPECT_EQ(read("gene1,gene2,kind,weight\na,b,x,2\nc,d,y,3\n"), "a b c d: a>b=2 c>d=3");
  EXPECT_EQ(read("5 7 2 1999\n7 5 3 2004\n", {.weight_column = "3"}), "5 7: 5>7=2 7>5=3");
  EXPECT_EQ(read("% asym positive\n1 2 5 1999\n"), "1 2: 1>2=5");
}

TEST_F(Doubts, AnEmptyDiagonalSaysNothingOfZeros) {
  for (const char* content : {",p,q\np,,0\nq,2,\n", ",p,q\np,NA,0\nq,2,inf\n"}) {
    EXPECT_TRUE(holds(read(content), "[zero edge] [zero none]")) << content;
    EXPECT_EQ(read(content, {.zero = Zero::none}), "p q: q>p=2");
  }
}

TEST_F(Doubts, APointMayGroupThousands) {
  for (const char* content : {"a;b;1.250\nb;c;800\n", "a\tb\t1.250\nb\tc\t800\n"}) {
    EXPECT_TRUE(holds(read(content), "[decimal point] [decimal comma]")) << content;
    EXPECT_EQ(read(content, {.decimal = DecimalMark::comma}), "a b c: a>b=1250 b>c=800");
    EXPECT_EQ(read(content, {.decimal = DecimalMark::point}), "a b c: a>b=1.25 b>c=800");
  }
  EXPECT_TRUE(holds(read(";a;b\na;0;1.250\nb;800;0\n"), "could mark decimals or thousands"));
  for (const char* content :
       {"a;b;1.250\nb;c;0.5\n", "a,b,1.250\nb,c,800\n", "a b 1.250\nb c 8.000\n"}) {
    EXPECT_TRUE(holds(read(content), "a>b=1.25 ")) << content;
  }
  EXPECT_TRUE(holds(read("from;to;km\na;b;1.250,5\n"), "[decimal comma]"));
  EXPECT_EQ(read("from;to;km\na;b;1.001.250,5\n", {.decimal = DecimalMark::comma}),
            "a b: a>b=1001250.5");
  EXPECT_EQ(read("a,b,\"1,250\"\n", {.decimal = DecimalMark::point}), "a b: a>b=1250");
  EXPECT_TRUE(
      holds(read("a;b;2.5\n", {.decimal = DecimalMark::comma}), "neither groups thousands"));
}

TEST_F(Doubts, TwoSeparatorsMayFitAlike) {
  const char* const content = "a;x,b;y\nb;y,a;x\n";
  EXPECT_TRUE(holds(read(content), "[separator semicolon] [separator comma]"));
  EXPECT_EQ(read(content, {.separator = Separator::comma}), "a;x b;y: a;x>b;y=1 b;y>a;x=1");
  EXPECT_TRUE(holds(read("a b\t5\nb c\t6\n"), "[separator tab] [separator space]"));
  EXPECT_EQ(read("a b\t5\n", {.separator = Separator::space}), "a b: a>b=5");
  EXPECT_EQ(read("Stop 1,Stop 2,5\n"), "Stop 1 Stop 2: Stop 1>Stop 2=5");
  EXPECT_EQ(read("Doe, J;Roe, A;5\n"), "Doe, J Roe, A: Doe, J>Roe, A=5");
  EXPECT_EQ(read("a;b;1,5\n"), "a b: a>b=1.5");
}

TEST_F(Doubts, ARectangleOfNumbersMayBeNoEdgeList) {
  for (const char* content :
       {"0 4 7\n4 0 2\n7 2 0\n5 5 5\n", "0.5 1.5 2\n3.25 1 2\n", "a,0,4,7\nb,4,0,2\nc,7,2,0\n",
        "A,B,C\n0,4,7\n4,0,2\n7,2,0\n", "0 4 7 1\n4 0 2 1\n7 2 0 1\n"}) {
    EXPECT_TRUE(holds(read(content), matrix_or_edges)) << content;
    EXPECT_TRUE(holds(read(content, {.unweighted = true}), matrix_or_edges)) << content;
  }
  EXPECT_EQ(read("0.5 1.5 2\n", {.format = GraphFormat::edges}), "0.5 1.5: 0.5>1.5=2");
  EXPECT_EQ(read("V1,V2,V3\n0,4,NA\nNA,0,2\nNA,NA,0\n", {.format = GraphFormat::matrix}),
            "V1 V2 V3: V1>V2=4 V2>V3=2");
}

TEST_F(Doubts, LinesAboveBareRowsAreTitlesOnlyIfTheyCannotBeMore) {
  for (const char* content : {"a,b\n\nb,c,2\nc,d,3\n", "a b\n\nb c 2\nc d 3\n",
                              "KIND: points\nSECTION\n1 5 7\n2 7 5\n3 1 1\n"}) {
    EXPECT_TRUE(holds(read(content), "[skip-lines N]")) << content;
  }
  EXPECT_EQ(read("a,b\n\nb,c,2\n", {.skip_lines = 1}), "b c: b>c=2");
  EXPECT_EQ(read("Depot links\nMay 2020\nb,c,2\nc,d,3\nd,b,1\n"), "b c d: b>c=2 c>d=3 d>b=1");
  EXPECT_EQ(read("Roads, as surveyed\nin May\nVon,Nach,km\nb,c,2\n"), "b c: b>c=2");
}

TEST_F(Doubts, RWritesRowNamesAndDefaultColumnNames) {
  for (const char* content :
       {"\"from\" \"to\" \"weight\"\n\"1\" \"a\" \"b\" 2\n\"4\" \"b\" \"c\" 3\n",
        "from to weight\n1 a b 2\n2 b c 3\n",
        "\"V1\"\t\"V2\"\t\"V3\"\n\"1\"\t\"a\"\t\"b\"\t2\n\"2\"\t\"b\"\t\"c\"\t3\n",
        "\"\",\"X1\",\"X2\",\"X3\"\n\"1\",\"a\",\"b\",2\n\"2\",\"b\",\"c\",3\n",
        "\"V1\",\"V2\",\"V3\"\n\"a\",\"b\",2\n\"b\",\"c\",3\n"}) {
    EXPECT_EQ(read(content), "a b c: a>b=2 b>c=3") << content;
  }
  EXPECT_EQ(read("\"from\" \"to\"\n\"1\" 5 6\n\"2\" 6 7\n"), "5 6 7: 5>6=1 6>7=1");
  EXPECT_TRUE(holds(read("from,to\n1,2,5\n2,3,4\n"), "InputError g:1:"));
  for (const char* content : {"\"V1\" \"V2\"\n\"1\" 0 3\n\"2\" NA 0\n",
                              "\"\",\"X1\",\"X2\"\n\"1\",NA,3\n\"2\",NA,NA\n"}) {
    EXPECT_EQ(read(content), "1 2: 1>2=3") << content;
  }
}

TEST_F(Doubts, ATitleAsWideAsTheRowsIsSkippedAboveUsualNames) {
  for (const std::string title :
       {"Road network,2024\nfrom,to\n", "Author:,Jane Doe\n,\nfrom_city,to_city\n"}) {
    EXPECT_EQ(read(title + "A,B\nB,C\n"), "A B C: A>B=1 B>C=1") << title;
    EXPECT_EQ(read(title + "A,B\nB,C\n", {.first_line = FirstLine::header}), "A B C: A>B=1 B>C=1");
  }
  EXPECT_EQ(read("Report,Year,2024\nfrom,to,km\nA,B,2\n"), "A B: A>B=2");
  EXPECT_EQ(read("a,b\nstart,end\nend,b\n"), "a b start end: a>b=1 start>end=1 end>b=1");
}

TEST_F(Doubts, AFirstColumnThatIsAnEndDoesNotNumberTheRows) {
  EXPECT_EQ(read("row,col,data\n0,1,5\n1,2,4\n", {.weight_column = "data"}), "0 1 2: 0>1=5 1>2=4");
  for (const char* content :
       {"row,col,data\n0,1,5\n1,2,4\n", "id,friend_id,strength\n1,2,5\n1,3,6\n",
        "id,friend,strength\n1,2,5\n2,3,6\n"}) {
    EXPECT_TRUE(holds(read(content), which_ends)) << content;
  }
  EXPECT_TRUE(holds(read("1 -> 2\n2 -> 3\n"), "InputError g:1:"));
  EXPECT_TRUE(holds(read("1,2\n2,-\n"), "g:2: an end of the edge"));
  EXPECT_TRUE(holds(read("1,2,3\n4,5,#DIV/0!\n"), "g:2: the weight"));
}

TEST_F(Doubts, AFewUnnamedEdgesAreNoMatrix) {
  EXPECT_EQ(read("% asym positive\n1 2 3 100\n2 3 1 101\n3 4 2 102\n4 1 1 103\n"),
            "1 2 3 4: 1>2=3 2>3=1 3>4=2 4>1=1");
  const std::string frame = ",0,1,2\n0,10,20,5\n1,20,30,4\n2,30,10,1\n";
  EXPECT_TRUE(holds(read(frame), matrix_or_edges));
  EXPECT_EQ(read(frame, {.format = GraphFormat::edges}), "10 20 30: 10>20=5 20>30=4 30>10=1");
  EXPECT_EQ(read(frame + "3,10,20,9\n"), "10 20 30: 10>20=5 20>30=4 30>10=1");
  EXPECT_EQ(read(",0,1,2\n0,0,5,inf\n1,inf,0,inf\n2,inf,inf,0\n"), "0 1 2: 0>1=5");
}

TEST_F(Doubts, RChangesTheNamesOfColumns) {
  EXPECT_EQ(read(",New.York,Rome\nNew York,0,2\nRome,NA,0\n"), "New York Rome: New York>Rome=2");
  EXPECT_EQ(read(",A,B\n1,0,2\n2,NA,0\n", {.format = GraphFormat::matrix}), "A B: A>B=2");
  EXPECT_EQ(read("from to weight\n2 a b 5\n7 b c 3\n"), "a b c: a>b=5 b>c=3");
}

TEST_F(Doubts, MinusOneInAMatrixMayMeanNoEdge) {
  Context context({.backend = Backend::cpu});
  const auto solve = [&](const char* content) {
    return error_of(
        [&] { std::ignore = shortest_paths(context, read_graph(put("g", content)).graph); });
  };
  EXPECT_TRUE(holds(solve("0,-1,2.5\n-1,0,1\n1,1,0\n"), "if that means no edge"));
  EXPECT_FALSE(holds(solve("0,-1,-0.5\n-1,0,1\n1,1,0\n"), "if that means no edge"));
  EXPECT_FALSE(holds(solve("a,b,-1\nb,a,-1\n"), "if that means no edge"));
}

}  // namespace
}  // namespace runnel::file_tests
