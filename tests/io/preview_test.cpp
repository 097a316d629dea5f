// What the app reads beside a graph: the preview of its file, and positions for its vertices.
#include <fmt/format.h>

#include "io/scratch_folder.hpp"
#include "runnel/io.hpp"

namespace runnel::file_tests {
namespace {

class FilePreview : public ScratchFolder {
 protected:
  /// Such as "edges from,to,x (0 1 -) a,b,7 ?", with the chosen columns, and a mark of any doubt.
  std::string shown(std::string_view content, const ReadOptions& options = {}) {
    const GraphPreview preview = preview_graph_file(put("g", content), options);
    const auto chosen = [](const std::optional<std::size_t>& column) {
      return column ? std::to_string(*column) : "-";
    };
    std::string text =
        fmt::format("{} {} ({} {} {})", to_string(preview.format), fmt::join(preview.columns, ","),
                    chosen(preview.source), chosen(preview.target), chosen(preview.weight));
    for (const auto& row : preview.rows) text += fmt::format(" {}", fmt::join(row, ","));
    return preview.doubt ? text + " ?" : text;
  }
};

TEST_F(FilePreview, ShowsWhatIsClearAndWhatIsInDoubt) {
  const char* const two = "Links\nto;from;length;time\na;b;1,5;3\n";
  EXPECT_EQ(shown(two), "edges to,from,length,time (1 0 -) a,b,1,5,3 ?");
  EXPECT_EQ(shown(two, {.weight_column = "4"}), "edges to,from,length,time (1 0 3) a,b,1,5,3");
  EXPECT_EQ(shown("a b 1\nb c 2\n"), "edges 1,2,3 (0 1 2) a,b,1 b,c,2");
  EXPECT_EQ(shown("from_x,from_y,to\n1,2,7\n"), "edges from_x,from_y,to (- - -) 1,2,7 ?");
  EXPECT_EQ(shown("a,b\nb,c,1\nc,d,2\n"), "edges 1,2,3 (0 1 2) a,b, b,c,1 c,d,2 ?");
  EXPECT_EQ(shown("a\nb\n"), "edges 1 (- - -) a b ?");
}

TEST_F(FilePreview, ShowsOtherFormats) {
  EXPECT_EQ(shown("0,4\n0,0\n"), "matrix  (- - -) 0,4 0,0");
  EXPECT_EQ(shown("p sp 2 1\na 1 2 5\n"), "dimacs  (- - -) p,sp,2,1 a,1,2,5");
  EXPECT_EQ(shown("<NUMBER OF NODES> 2\n1 2 9 8 7 ;\n"),
            "tntp init_node,term_node,capacity,length,free_flow_time (0 1 4) 1,2,9,8,7");
  EXPECT_EQ(shown("<graphml><key id='lanes'/><graph><edge source='a' target='b'>"
                  "<data key='lanes'>2</data></edge></graph></graphml>"),
            "graphml source,target,lanes (0 1 -) a,b,2 ?");
}

class PositionFiles : public ScratchFolder {
 protected:
  /// Such as "2+1: 5,6 nan,nan 7,8", with the counts of placed vertices and unknown labels.
  std::string placed(std::string_view content, std::vector<std::string> labels = {}) {
    const Graph graph(3, {}, {.labels = std::move(labels), .first_label = 1});
    std::string text;
    const std::string error = error_of([&] {
      const auto file = read_positions(put("p", content), graph);
      text = fmt::format("{}+{}:", file.placed, file.unknown_labels);
      for (const Position& at : file.positions) text += fmt::format(" {},{}", at.x, at.y);
    });
    return text.empty() ? error : text;
  }
};

TEST_F(PositionFiles, AreMatchedByLabelInEveryForm) {
  for (const char* content : {
           "c places\np aux sp co 3\nv 3 7 8\nv 1 -5.5 6\nv 9 0 0\n",
           "Node\tX\tY\t;\n3\t7\t8\t;\n1\t-5.5\t6\t;\n9\t0\t0\t;\n",
           "node x y ;\n3 7 8 ;\n1 -5.5 6 ;\n9 0 0 ;\n",
           "3,7,8\n1,-5.5,6\n9,0,0\n",
           "Stops\nLat;Lon;Name;Stop ID\n8;7;c;3\n6;-5,5;a;1\n;;b;2\n0;0;z;9\n",
           ",id,x_coord,y_coord\n0,3,7,8\n1,1,-5.5,6\n2,9,0,0\n",
           "zone,node_id,x,y\n1,3,7,8\n2,1,-5.5,6\n3,9,0,0\n",
       }) {
    EXPECT_EQ(placed(content), "2+1: -5.5,6 nan,nan 7,8") << content;
  }
  EXPECT_EQ(placed("id,name,x,y\n1,c,7,8\n2,a,5,6\n", {"a", "b", "c"}), "2+0: 5,6 nan,nan 7,8");
}

TEST_F(PositionFiles, RefuseDamage) {
  EXPECT_TRUE(holds(placed("p aux sp co 2\nv 1 5 6\n"), "p:1: this line declares"));
  EXPECT_TRUE(holds(placed("1,5,6\n2,5\n3,1,1\n"), "p:2: expected 3 fields"));
  EXPECT_TRUE(holds(placed("1,5,x\n2,5,6\n"), "InputError p:1:"));
  EXPECT_TRUE(holds(placed("1,5,6\n2,5,inf\n"), "p:2: the coordinate \"inf\""));
  EXPECT_TRUE(holds(placed("1,5,6\n1,5,7\n"), "p:2: \"1\" has another position"));
  EXPECT_TRUE(holds(placed("a,5,6\n"), "none of its labels is a vertex"));
  EXPECT_TRUE(holds(placed("1,5,6,7\n"), "expected rows of a label, x and y"));
}

}  // namespace
}  // namespace runnel::file_tests
