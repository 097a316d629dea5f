// Formats that Runnel does not read, and that must never pass for edge lists.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/graphs/readers.hpp"

namespace runnel::detail::io {
namespace {

using Sentence = std::vector<std::string>;

/// The first lines of a file that hold anything: in lower case, cut short, and in words.
struct Opening {
  explicit Opening(Lines lines) {
    constexpr std::size_t most_lines = 60;
    constexpr std::size_t most_letters = 400;
    while (rows.size() + comments.size() < most_lines && lines.next()) {
      const std::string line = lower_case(trim(lines.text()).substr(0, most_letters));
      if (line.empty()) continue;
      text += '\n' + line;
      const bool is_remark = is_comment(line) || line.starts_with("/*");
      Sentence& words = (is_remark ? comments : rows).emplace_back();
      for (std::size_t at = 0; at < line.size(); at = line.find_first_not_of(" \t", at)) {
        at += words.emplace_back(line.substr(at, line.find_first_of(" \t", at) - at)).size();
      }
      if (is_remark || rows.size() > 3) continue;
      for (const std::string& word : words) start += word;
      start += '\n';
    }
  }

  [[nodiscard]] bool has(std::initializer_list<std::string_view> parts) const {
    return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
  }
  [[nodiscard]] bool starts(std::initializer_list<std::string_view> parts) const {
    return std::ranges::any_of(parts, [&](auto part) { return start.starts_with(part); });
  }
  [[nodiscard]] bool is_xml_with(std::string_view part) const {
    return starts({"<"}) && has({part}) && !has({"<graphml"});
  }

  std::string text;   ///< Each line after a line feed.
  std::string start;  ///< The first three rows with no spaces, each before a line feed.
  std::vector<Sentence> rows;
  std::vector<Sentence> comments;
};

bool is_dot(const Opening& top) {
  if (!top.starts({"digraph", "graph", "strict"})) return false;
  const std::size_t brace = top.start.find('{');
  const std::string& word = top.rows[0][0];
  return is_one_of(word.substr(0, word.find('{')), {"digraph", "graph", "strict"}) &&
         brace != top.start.npos && brace <= top.start.find('\n') + 1 && !top.has({"{}", "{'"});
}

/// Every row has one of Cytoscape's usual kinds of interaction second, or is a lone node.
bool is_sif(const Opening& top) {
  const auto is_link = [](const Sentence& row) {
    return row.size() >= 3 && is_one_of(row[1], {"pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp",
                                                 "interacts", "interacts-with", "interacts_with"});
  };
  return std::ranges::count_if(top.rows, is_link) >= 2 &&
         std::ranges::all_of(top.rows, [&](auto& row) { return row.size() == 1 || is_link(row); });
}

/// Each comment names a vertex, and each row a neighbour of it, with perhaps a weight.
bool is_lgl(const Opening& top) {
  const auto is_heading = [](const Sentence& line) { return line.size() == 2 && line[0] == "#"; };
  const auto is_listed = [&](const Sentence& heading) {
    return std::ranges::any_of(top.rows, [&](auto& row) { return row[0] == heading[1]; });
  };
  const auto is_neighbour = [](const Sentence& row) {
    return row.size() == 1 ? row[0].find_first_of(",;|") == std::string::npos
                           : row.size() == 2 && is_number(row[1]);
  };
  return top.text.starts_with("\n# ") && top.comments.size() >= 2 &&
         std::ranges::all_of(top.comments, is_heading) &&
         std::ranges::all_of(top.rows, is_neighbour) &&
         std::ranges::any_of(top.comments, is_listed);
}

/// A vertex and its degree, and then a line for each neighbour, with a dictionary.
bool is_multiline_adjacency(const Opening& top) {
  return !top.rows.empty() && top.rows[0].size() == 2 && parse_count(top.rows[0][1]) &&
         std::ranges::any_of(top.rows, [](const Sentence& row) {
           return row.size() >= 2 && (row[1] == "{}" || row[1].starts_with("{'"));
         });
}

struct ForeignFormat {
  std::string_view name;
  std::string_view extensions;  ///< Each with a space after it.
  bool (*is_declared)(const Opening& top);
  std::string_view way_on;
};

constexpr std::string_view through_gephi =
    "open it in Gephi, without merging parallel edges, and export it as GraphML";
constexpr std::string_view through_cytoscape = "open it in Cytoscape and export it as GraphML";
constexpr std::string_view as_edge_list =
    "write its arcs as CSV, with the header source,target,weight and an undirected edge both ways";

constexpr std::array<ForeignFormat, 18> foreign_formats{{
    {"GEXF", ".gexf ", [](auto& top) { return top.is_xml_with("<gexf"); }, through_gephi},
    {"XGMML", ".xgmml ", [](auto& top) { return top.is_xml_with("/xgmml"); }, through_cytoscape},
    {"OpenStreetMap XML", ".osm ", [](auto& top) { return top.is_xml_with("<osm"); },
     "load it with OSMnx's graph_from_xml, and save it with save_graphml"},
    {"SIF", ".sif ", is_sif, through_cytoscape},
    {"LGL", ".lgl ", is_lgl,
     "load it with igraph's Graph.Read_Lgl(file, directed=False), and save it with write_graphml"},
    {"TSPLIB", ".tsp .atsp .vrp .hcp .sop ",
     [](auto& top) {
       return top.has({"\nedge_weight_type:", "\nedge_weight_type ", "\nnode_coord_section",
                       "\nedge_weight_section", "\nedge_data_section"});
     },
     "work out its distances by its EDGE_WEIGHT_TYPE, and save them as a matrix with numpy.save"},
    {"a multiline adjacency list", ".multiline_adjlist .multiline-adjlist ", is_multiline_adjacency,
     "load it with NetworkX's read_multiline_adjlist, with create_using=DiGraph if it is directed, "
     "and save it with write_graphml"},
    {"an adjacency list", ".adjlist ",
     [](auto& top) {
       return top.comments.size() >= 3 && top.comments[1].size() == 7 &&
              top.comments[1][1] == "gmt";
     },
     "load it with NetworkX's read_adjlist, with create_using=DiGraph if it is directed, and save "
     "it with write_graphml"},
    {"Graphviz DOT", ".dot .gv ", is_dot, through_gephi},
    {"UCINET DL", ".dl ",
     [](auto& top) { return top.starts({"dl\n", "dln=", "dl,n=", "dlnr=", "dl,nr="}); },
     through_gephi},
    {"GDF", ".gdf ", [](auto& top) { return top.starts({"nodedef>"}); }, through_gephi},
    {"NetDraw VNA", ".vna ", [](auto& top) { return top.starts({"*nodedata", "*tiedata"}); },
     through_gephi},
    {"Tulip TLP", ".tlp ", [](auto& top) { return top.starts({"(tlp"}); }, as_edge_list},
    {"LEDA", ".gw .leda .lgr ", [](auto& top) { return top.starts({"leda.graph"}); }, as_edge_list},
    {"LEMON LGF", ".lgf ", [](auto& top) { return top.starts({"@nodes\n"}); }, as_edge_list},
    {"SteinLib STP", ".stp ",
     [](auto& top) { return top.starts({"33d32945stp", "sectiongraph\n", "sectioncomment"}); },
     as_edge_list},
    {"Trivial Graph Format", ".tgf ", [](auto&) { return false; },
     "open it in yEd and save it as GraphML"},
    {"JSON", ".json .jsonl .geojson .cyjs .cx ",
     [](auto& top) { return top.starts({"{\n", "{\"", "[\n", "[{", "[[\"", "[[0", "[[1"}); },
     as_edge_list},
}};

[[noreturn]] void refuse_as(const InputFile& file, const ForeignFormat& format) {
  file.refuse(fmt::format("this is {}, which cannot be read; {}", format.name, format.way_on));
}

}  // namespace

void refuse_foreign_content(const Lines& lines) {
  const Opening top(lines);
  for (const ForeignFormat& format : foreign_formats) {
    if (format.is_declared(top)) refuse_as(lines.file(), format);
  }
}

void refuse_foreign_extension(const InputFile& file) {
  if (file.extension().empty()) return;
  for (const ForeignFormat& format : foreign_formats) {
    if (format.extensions.find(file.extension() + ' ') != std::string_view::npos) {
      refuse_as(file, format);
    }
  }
}

}  // namespace runnel::detail::io
