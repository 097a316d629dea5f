// Random graphs, matrices and descriptors, saved in random ways by writers that share no code with
// the readers. --gtest_random_seed=N tries other cases.
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <numeric>
#include <random>

#include "io/scratch_folder.hpp"
#include "runnel/io.hpp"
#include "runnel/match_io.hpp"

namespace runnel::file_tests {
namespace {

using Cells = std::vector<std::string>;
using Grid = std::vector<std::vector<double>>;

constexpr double no_arc = std::numeric_limits<double>::infinity();

/// A file that declares its counts. Each of its rows may be lost, repeated or damaged.
struct CountedFile {
  std::string name;
  std::string head;
  Cells rows;
  std::string tail;

  [[nodiscard]] std::string content() const {
    return std::accumulate(rows.begin(), rows.end(), head) + tail;
  }
};

template <typename T>
std::string stored(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

Cells counting_from(int first, std::size_t count) {
  Cells labels;
  while (labels.size() < count) labels.push_back(std::to_string(first++));
  return labels;
}

/// As describe() gives a graph.
std::string describe_weights(const Grid& weights, const Cells& labels) {
  std::string vertices;
  std::string arcs;
  for (std::size_t from = 0; from < weights.size(); ++from) {
    vertices += (from == 0 ? "" : " ") + labels[from];
    for (std::size_t to = 0; to < weights.size(); ++to) {
      if (weights[from][to] == no_arc) continue;
      arcs += fmt::format(" {}>{}={}", labels[from], labels[to], weights[from][to]);
    }
  }
  return vertices + ":" + arcs;
}

bool is_refusal(const std::string& outcome) {
  return outcome.starts_with("InputError ") || outcome.starts_with("UnsupportedError ");
}

class ReaderProperty : public ScratchFolder {
 protected:
  static constexpr int cases = 100;

  ReaderProperty() : random_(GTEST_FLAG_GET(random_seed)) {
    std::printf("seed %d\n", GTEST_FLAG_GET(random_seed));
  }

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  bool coin() { return below(2) == 0; }
  std::string any_of(const Cells& choices) { return choices[below(choices.size())]; }

  /// Quarters or whole numbers, of either sign, and often 0.
  Grid random_grid(int rows, int columns, bool whole) {
    Grid grid(rows, std::vector<double>(columns));
    for (std::vector<double>& row : grid) {
      for (double& value : row) value = below(8) == 0 ? 0 : (below(900) - 99) / (whole ? 1.0 : 4.0);
    }
    return grid;
  }

  /// It has no loops, and each vertex has an arc to the next, so that a list of its edges by rows
  /// may name every vertex.
  Grid random_weights(bool symmetric, bool whole = false) {
    const int n = 3 + below(6);
    Grid weights = random_grid(n, n, whole);
    for (int from = 0; from < n; ++from) {
      for (int to = 0; to < n; ++to) {
        if (to == from || (to != from + 1 && coin())) weights[from][to] = no_arc;
        if (symmetric && to < from) weights[from][to] = weights[to][from];
      }
    }
    return weights;
  }

  /// Each holds something that a careless reader would cut or change.
  Cells random_labels(std::size_t count) {
    Cells labels{"Köln", "köln", "Bonn; Mitte", "Ulm, Ost", "5\" Weg", "a|b", "Le Mans", "O'Hare"};
    std::ranges::shuffle(labels, random_);
    labels.resize(count);
    return labels;
  }

  std::string spelled(double value) {
    if (value == no_arc) return any_of({"inf", "Inf", "INF"});
    return any_of({fmt::format("{}", value), fmt::format("{:.2f}", value),
                   fmt::format("{:e}", value), fmt::format("{:E}", value)});
  }

  std::string spaced(const Cells& words) {
    std::string line;
    for (const std::string& word : words) line += word + any_of({" ", "\t", "   "});
    return line + "\n";
  }

  /// With one separator, quotes where they are needed or everywhere, and perhaps decimal commas.
  std::string table_of(const std::vector<Cells>& rows, bool has_empty_cells = false) {
    const char separator = ",;\t| "[below(has_empty_cells ? 4 : 5)];
    const bool decimal_commas = separator == ';' && coin();
    const bool quote_all = below(4) == 0;
    std::string text;
    for (const Cells& row : rows) {
      for (std::string cell : row) {
        if (decimal_commas) std::ranges::replace(cell, '.', ',');
        const bool quote = quote_all || cell.find_first_of({separator, '"'}) != std::string::npos;
        if (const std::size_t at = cell.find('"'); at != std::string::npos) cell.insert(at, 1, '"');
        text += (quote ? '"' + cell + '"' : cell) + separator;
      }
      text.back() = '\n';
    }
    return text;
  }

  /// The same text with any line ends, in any encoding that has a mark. Its letters must all be in
  /// Latin-1.
  std::string disguised(const std::string& text) {
    const std::string line_end = any_of({"\n", "\r\n", "\r"});
    std::string utf8;
    for (const char letter : text) utf8 += letter == '\n' ? line_end : std::string(1, letter);
    if (coin()) return perhaps_gzipped(any_of({"", "\xEF\xBB\xBF"}) + utf8);

    const int width = 2 << below(2);
    const bool big_endian = coin();
    std::string bytes;
    const auto add = [&](unsigned point) {
      std::string unit = stored(point).substr(0, width);
      if (big_endian) std::ranges::reverse(unit);
      bytes += unit;
    };
    add(0xFEFF);
    for (std::size_t at = 0; at < utf8.size(); ++at) {
      const unsigned lead = static_cast<unsigned char>(utf8[at]);
      add(lead < 0x80 ? lead : (lead & 0x1F) << 6 | (utf8[++at] & 0x3F));
    }
    return perhaps_gzipped(bytes);
  }

  std::string perhaps_gzipped(const std::string& bytes) {
    if (below(4) > 0) return bytes;
    gzFile file = gzopen(path("packed").c_str(), "wb");
    gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
    gzclose(file);
    return content_of("packed");
  }

  /// The edges in any order, with vertices from 1. Those of a symmetric graph come once.
  std::vector<Cells> edges_of(const Grid& weights, bool symmetric) {
    std::vector<Cells> edges;
    for (std::size_t from = 0; from < weights.size(); ++from) {
      for (std::size_t to = 0; to < (symmetric ? from : weights.size()); ++to) {
        if (weights[from][to] == no_arc) continue;
        edges.push_back(
            {std::to_string(from + 1), std::to_string(to + 1), spelled(weights[from][to])});
      }
    }
    std::ranges::shuffle(edges, random_);
    return edges;
  }

  std::vector<CountedFile> counted_files(const Grid& weights, bool symmetric) {
    const std::vector<Cells> edges = edges_of(weights, symmetric);
    const std::string n = std::to_string(weights.size());
    const std::string m = std::to_string(edges.size());
    CountedFile mtx{"g.mtx", any_of({"%%MatrixMarket matrix", "%%MATRIXMARKET MATRIX"}) +
                                 " coordinate real " + (symmetric ? "symmetric\n" : "general\n") +
                                 any_of({"", "% Köln\n\n"}) + spaced({n, n, m})};
    CountedFile dimacs{"g.gr", any_of({"", "c Köln\n"}) + spaced({any_of({"p", "P"}), "sp", n, m})};
    CountedFile tntp{"g.tntp", fmt::format("<NUMBER OF NODES> {}\n<NUMBER OF LINKS> {}\n"
                                           "<END OF METADATA>\n\n",
                                           n, m)};
    CountedFile metis{"g.graph", any_of({"", "% Köln\n"}) + spaced({n, m, any_of({"1", "001"})})};
    std::vector<Cells> neighbours(weights.size());
    for (const Cells& edge : edges) {
      mtx.rows.push_back(spaced(edge) + any_of({"", "", "\n", "% more\n"}));
      dimacs.rows.push_back(spaced({symmetric ? "e" : "a", edge[0], edge[1], edge[2]}));
      tntp.rows.push_back(spaced({edge[0], edge[1], "900", "7", edge[2], ";"}));
      for (const int end : {0, 1}) {
        Cells& listed = neighbours[std::stoi(edge[end]) - 1];
        listed.insert(listed.end(), {edge[1 - end], edge[2]});
      }
    }
    for (const Cells& listed : neighbours) metis.rows.push_back(spaced(listed));
    return {mtx, dimacs, symmetric ? metis : tntp};
  }

  std::string graphml_of(const Grid& weights, bool symmetric) {
    std::string text = fmt::format(
        "<graphml>\n<!-- Köln -->\n<key id='k' for='edge' attr.name='weight'/>\n"
        "<graph edgedefault='{}directed'>\n",
        symmetric ? "un" : "");
    Cells elements;
    for (const std::string& id : counting_from(1, weights.size())) {
      elements.push_back("<node id='" + id + any_of({"'/>", "' ></node>"}));
    }
    for (const Cells& edge : edges_of(weights, symmetric)) {
      elements.push_back(fmt::format(
          "<edge target=\"{}\" source='{}'><data key='k'>{}</data></edge>", edge[1], edge[0],
          any_of({edge[2], " " + edge[2] + "\n", "<![CDATA[" + edge[2] + "]]>"})));
    }
    std::ranges::shuffle(elements, random_);
    for (const std::string& element : elements) text += element + any_of({"", "\n  "});
    return text + "</graph></graphml>";
  }

  /// Every format of descriptors that declares its counts, with whole values from 0 to 255.
  std::vector<CountedFile> descriptor_files(const Grid& grid) {
    const auto rows = static_cast<std::int32_t>(grid.size());
    const auto columns = static_cast<std::int32_t>(grid[0].size());
    const std::string counts = fmt::format("{} {}\n", rows, columns);
    const std::string shape =
        fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}{}\n", rows,
                    columns, std::string(below(16), ' '));
    std::vector<CountedFile> files{
        {"d.key", counts},
        {"d.txt", counts},
        {"d.fbin", stored(rows) + stored(columns)},
        {"d.u8bin", stored(rows) + stored(columns)},
        {"d.npy", "\x93NUMPY" + stored<std::int16_t>(1) +
                      stored(static_cast<std::int16_t>(shape.size())) + shape}};
    for (const std::vector<double>& row : grid) {
      std::string words;
      std::string floats;
      std::string bytes;
      for (const double value : row) {
        words += fmt::format(" {}", value);
        floats += stored(static_cast<float>(value));
        bytes += stored(static_cast<std::uint8_t>(value));
      }
      const Cells forms{"1.5 2 3 0.1\n" + words + "\n", "1.5 2 3 0.1" + words + "\n", floats, bytes,
                        floats};
      for (std::size_t i = 0; i < files.size(); ++i) files[i].rows.push_back(forms[i]);
    }
    return files;
  }

  /// The rows, or none after an error, which `refusal_` then holds.
  Grid descriptors_in(const std::string& name, const std::string& content) {
    Grid grid;
    refusal_ = error_of([&] {
      const Descriptors set = read_descriptors(put(name, content)).descriptors;
      grid.assign(set.count(), std::vector<double>(set.dimension()));
      for (std::int64_t row = 0; row < set.count(); ++row) set.read_row(row, grid[row]);
    });
    return grid;
  }

  /// The file with a row lost, with one repeated, and cut anywhere before its last row.
  Cells damaged_copies(const CountedFile& file) {
    CountedFile shorter = file;
    shorter.rows.erase(shorter.rows.begin() + below(file.rows.size()));
    CountedFile longer = file;
    longer.rows.push_back(any_of(file.rows));
    const std::string whole = file.content();
    return {shorter.content(), longer.content(),
            whole.substr(0, 1 + below(whole.size() - file.rows.back().size()))};
  }

  std::string refusal_;

 private:
  std::mt19937 random_;
};

TEST_F(ReaderProperty, CountedGraphsReadBackOrAreRefusedWhenDamaged) {
  for (int i = 0; i < cases; ++i) {
    const bool symmetric = coin();
    const Grid weights = random_weights(symmetric);
    const std::string expected = describe_weights(weights, counting_from(1, weights.size()));
    for (const CountedFile& file : counted_files(weights, symmetric)) {
      const std::string name = file.name == "g.graph" || coin() ? file.name : "g";
      ASSERT_EQ(read(disguised(file.content()), {}, name), expected) << file.content();
      for (const std::string& text : damaged_copies(file)) {
        ASSERT_PRED1(is_refusal, read(disguised(text), {}, file.name)) << text;
      }
    }
  }
}

TEST_F(ReaderProperty, GraphmlReadsBackOrIsRefusedWhenCut) {
  for (int i = 0; i < cases; ++i) {
    const bool symmetric = coin();
    const Grid weights = random_weights(symmetric);
    const std::string text = graphml_of(weights, symmetric);
    ASSERT_EQ(read(disguised(text)), describe_weights(weights, counting_from(1, weights.size())))
        << text;
    const std::string cut = text.substr(0, below(text.size()));
    ASSERT_PRED1(is_refusal, read(cut, {}, "g.graphml")) << cut;
  }
}

TEST_F(ReaderProperty, BinaryGraphsReadBackOrAreRefusedWhenCut) {
  for (int i = 0; i < cases; ++i) {
    Grid weights = random_weights(false, true);
    const auto n = static_cast<std::int32_t>(weights.size());
    const std::vector<Cells> edges = edges_of(weights, false);
    std::string listed = stored(n) + stored(static_cast<std::int32_t>(edges.size()));
    for (const Cells& edge : edges) {
      listed += stored(std::stoi(edge[0]) - 1) + stored(std::stoi(edge[1]) - 1) +
                stored(static_cast<std::int32_t>(std::stod(edge[2])));
    }
    ASSERT_EQ(read(perhaps_gzipped(listed)), describe_weights(weights, counting_from(0, n)));
    listed.resize(below(listed.size()));
    ASSERT_PRED1(is_refusal, read(listed, {.format = GraphFormat::edges_bin}));

    std::string dense = stored(n);
    for (int at = 0; at < n * n; ++at) {
      const int weight = below(256);
      dense += static_cast<char>(weight);
      weights[at / n][at % n] = at / n == at % n ? no_arc : weight;
    }
    ASSERT_EQ(read(perhaps_gzipped(dense)), describe_weights(weights, counting_from(0, n)));
    dense.resize(below(dense.size()));
    ASSERT_PRED1(is_refusal, read(dense, {.format = GraphFormat::dense_u8}));
  }
}

TEST_F(ReaderProperty, EdgeListsReadBackOrAreRefusedWhenARowIsDamaged) {
  for (int i = 0; i < 3 * cases; ++i) {
    const Grid weights = random_weights(false);
    const Cells labels = coin() ? random_labels(weights.size()) : counting_from(50, weights.size());
    // Labels that are text come in order of appearance, so the arcs to each next vertex go first.
    std::vector<Cells> rows = edges_of(weights, false);
    std::ranges::sort(rows, {}, [](const Cells& edge) {
      return std::pair(std::stoi(edge[1]) != std::stoi(edge[0]) + 1, edge[0]);
    });
    for (Cells& row : rows) {
      for (const int end : {0, 1}) row[end] = labels[std::stoi(row[end]) - 1];
    }
    // Without a header, three rows could be a matrix, and three vertices leave the separator open.
    const bool has_header = rows.size() == 3 || weights.size() == 3 || coin();
    if (has_header) {
      rows.insert(rows.begin(), {any_of({"source", "FROM", "start_node"}),
                                 any_of({"Target", "to", "endNode"}), any_of({"weight", "KM"})});
      const int turn = below(3);
      for (Cells& row : rows) std::ranges::rotate(row, row.begin() + turn);
    }
    const std::string top = any_of({"", "", "\n", "# Köln\n", has_header ? "Depots\n\n" : ""});
    std::string text = top + table_of(rows) + any_of({"", "\n\n"});
    ASSERT_EQ(read(disguised(text)), describe_weights(weights, labels)) << text;

    // In a smaller graph, a bar or a comma within one label may cut as many rows as are left whole.
    if (weights.size() < 6) continue;
    rows[1 + below(rows.size() - 1)].resize(1 + below(2));
    text = top + table_of(rows);
    ASSERT_PRED1(is_refusal, read(disguised(text))) << text;
  }
}

TEST_F(ReaderProperty, LabelledMatricesReadBackOrAreRefusedWhenARowIsLost) {
  for (int i = 0; i < cases; ++i) {
    Grid weights = random_weights(false);
    weights.back().front() = no_arc;  // So that a 0 is an edge.
    const Cells labels = random_labels(weights.size());
    std::vector<Cells> rows{{""}};
    for (std::size_t from = 0; from < weights.size(); ++from) {
      rows[0].push_back(labels[from]);
      Cells& row = rows.emplace_back(1, labels[from]);
      for (const double weight : weights[from]) row.push_back(spelled(weight));
      row[1 + from] = "0";
    }
    std::string text = table_of(rows, true);
    ASSERT_EQ(read(disguised(text)), describe_weights(weights, labels)) << text;
    rows.erase(rows.begin() + 1 + below(weights.size()));
    text = table_of(rows, true);
    ASSERT_PRED1(is_refusal, read(disguised(text))) << text;
  }
}

TEST_F(ReaderProperty, TablesOfNumbersReadBackAsOperandsAndDescriptors) {
  for (int i = 0; i < cases; ++i) {
    const Grid grid = random_grid(2 + below(6), 3 + below(6), false);
    std::vector<Cells> rows;
    std::vector<double> values;
    for (const std::vector<double>& numbers : grid) {
      Cells& row = rows.emplace_back();
      for (const double value : numbers) row.push_back(spelled(value));
      values.insert(values.end(), numbers.begin(), numbers.end());
    }
    const std::string text = any_of({"", "# Köln\n"}) + table_of(rows);
    SCOPED_TRACE(text);
    ASSERT_EQ(describe(read_matrix(put("m.csv", disguised(text))).matrix),
              describe(Matrix(std::ssize(grid), std::ssize(grid[0]), values)));
    ASSERT_EQ(descriptors_in("d.csv", disguised(text)), grid) << refusal_;
  }
}

TEST_F(ReaderProperty, DescriptorsReadBackOrAreRefusedWhenDamaged) {
  for (int i = 0; i < cases; ++i) {
    Grid grid = random_grid(2 + below(5), 1 + below(20), true);
    std::string fvecs;
    std::string bvecs;
    for (std::vector<double>& row : grid) {
      for (std::string* vecs : {&fvecs, &bvecs}) *vecs += stored(static_cast<int>(row.size()));
      for (double& value : row) {
        value = below(256);
        fvecs += stored(static_cast<float>(value));
        bvecs += stored(static_cast<std::uint8_t>(value));
      }
    }
    ASSERT_EQ(descriptors_in("d.fvecs", perhaps_gzipped(fvecs)), grid) << refusal_;
    ASSERT_EQ(descriptors_in("d.bvecs", perhaps_gzipped(bvecs)), grid) << refusal_;
    for (const CountedFile& file : descriptor_files(grid)) {
      const bool is_text = file.name == "d.key" || file.name == "d.txt";
      const std::string whole = file.content();
      ASSERT_EQ(descriptors_in(file.name, is_text ? disguised(whole) : perhaps_gzipped(whole)),
                grid)
          << file.name << ' ' << refusal_;
      for (const std::string& content : damaged_copies(file)) {
        // What is left of the counts alone is a sound table of one row.
        if (is_text && content.size() < file.head.size() + file.rows[0].size()) continue;
        descriptors_in(file.name, content);
        ASSERT_PRED1(is_refusal, refusal_) << file.name << testing::PrintToString(content);
      }
    }
  }
}

TEST_F(ReaderProperty, CoordinatesReachTheirVertices) {
  for (int i = 0; i < cases; ++i) {
    const Grid places = random_grid(2 + below(7), 2, false);
    const Cells labels = random_labels(places.size());
    std::vector<Cells> rows{{any_of({"node", "Name"}), "x", "y"}};
    for (std::size_t vertex = places.size(); vertex-- > 0;) {
      rows.push_back({labels[vertex], spelled(places[vertex][0]), spelled(places[vertex][1])});
    }
    const int turn = below(3);
    for (Cells& row : rows) std::ranges::rotate(row, row.begin() + turn);
    const std::string text = table_of(rows);
    SCOPED_TRACE(text);
    const Graph graph(std::ssize(labels), {}, {.labels = labels});
    Grid found;
    for (const Position at : read_positions(put("p", disguised(text)), graph).positions) {
      found.push_back({at.x, at.y});
    }
    ASSERT_EQ(found, places);
  }
}

}  // namespace
}  // namespace runnel::file_tests
