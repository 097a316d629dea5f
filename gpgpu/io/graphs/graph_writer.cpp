#include "io/graphs/graph_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "core/parallel.hpp"
#include "graph/graph_data.hpp"
#include "graph/value_range.hpp"
#include "io/bytes/binary.hpp"
#include "io/bytes/fields.hpp"
#include "io/bytes/numbers.hpp"
#include "io/results/row_writer.hpp"
#include "runnel/monitor.hpp"
#include "runnel/output.hpp"

namespace runnel::detail::io {
namespace {

constexpr std::string_view edges_bin_limits = "edges-bin holds only int32 weights and counts";
constexpr std::string_view dense_u8_limits =
    "dense-u8 holds only complete graphs with whole weights from 0 to 255";

bool are_whole(const apsp::ValueRange& weights, double lowest, double highest) {
  return weights.whole && weights.lowest >= lowest && weights.highest <= highest;
}

bool fits_edges_bin(const apsp::ValueRange& weights, double arcs) {
  using Limits = std::numeric_limits<std::int32_t>;
  return are_whole(weights, Limits::min(), Limits::max()) && arcs <= Limits::max();
}

[[noreturn]] void refuse_graph(const Destination& destination, std::string_view cause) {
  throw UnsupportedError(fmt::format("{}: {}", destination.name, cause));
}

/// What a header must say, and what decides whether a format can hold the graph.
struct Census {
  std::int64_t arcs = 0;
  std::int64_t loops = 0;
  bool fits_float32 = true;
  apsp::ValueRange weights;
};

class GraphWriter {
 public:
  GraphWriter(const std::filesystem::path& path, const Graph& graph,
              const GraphWriteOptions& options)
      : path_(path),
        graph_(graph),
        options_(options),
        destination_(find_destination(path)),
        census_(take_census()) {}

  void write_edges_bin() const {
    if (!fits_edges_bin(census_.weights, static_cast<double>(census_.arcs))) {
      refuse(edges_bin_limits);
    }
    std::string header;
    append_bytes(header, static_cast<std::int32_t>(graph_.vertex_count()));
    append_bytes(header, static_cast<std::int32_t>(census_.arcs));
    write_arcs(header, [](const Edge& arc, std::string& bytes) {
      append_bytes(bytes, arc.source);
      append_bytes(bytes, arc.target);
      append_bytes(bytes, static_cast<std::int32_t>(arc.weight));
    });
  }

  void write_dense_u8() const {
    const std::int64_t n = graph_.vertex_count();
    if (census_.arcs - census_.loops != n * (n - 1) || !are_whole(census_.weights, 0, 255)) {
      refuse(dense_u8_limits);
    }
    OutputFile file(destination_);
    std::string header;
    append_bytes(header, static_cast<std::uint32_t>(n));
    file.append(header);
    write_fixed_rows(file, {n, n, options_.threads, options_.monitor},
                     [&](std::int64_t first, std::int64_t last, char* bytes) {
                       for (std::int64_t row = first; row < last; ++row, bytes += n) {
                         bytes[row] = 0;
                         for (const Edge& arc : graph_.edges_from(row)) {
                           if (arc.target != row)
                             store(bytes + arc.target, static_cast<std::uint8_t>(arc.weight));
                         }
                       }
                     });
    file.commit();
  }

  /// An undirected graph says so in Gephi's way, with a column for the type.
  void write_edges() const {
    const bool directed = graph_.directed();
    write_arcs(directed ? "source,target,weight\n" : "source,target,weight,type\n",
               [&](const Edge& arc, std::string& text) {
                 if (!directed && arc.source > arc.target) return;
                 text.append(csv_field(graph_.label(arc.source))) += ',';
                 text.append(csv_field(graph_.label(arc.target))) += ',';
                 append_number(text, arc.weight);
                 text += directed ? "\n" : ",undirected\n";
               });
  }

  void write_mtx() const {
    const bool directed = graph_.directed();
    const bool whole = census_.weights.whole;
    const std::string header = fmt::format(
        "%%MatrixMarket matrix coordinate {0} {1}\n{2} {2} {3}\n", whole ? "integer" : "real",
        directed ? "general" : "symmetric", graph_.vertex_count(),
        directed ? census_.arcs : (census_.arcs + census_.loops) / 2);
    write_arcs(header, [&](const Edge& arc, std::string& text) {
      if (directed || arc.source >= arc.target) append_from_one(arc, text);
    });
  }

  void write_dimacs() const {
    write_arcs(fmt::format("p sp {} {}\n", graph_.vertex_count(), census_.arcs),
               [](const Edge& arc, std::string& text) { append_from_one(arc, text += "a "); });
  }

  void write_adjacency() const {
    const Matrix weights = adjacency_matrix(graph_, !census_.fits_float32);
    const bool as_text = matrix_format_of(path_) == MatrixFormat::csv;
    write_matrix(path_, weights,
                 {.format = as_text ? MatrixFormat::csv : MatrixFormat::npy,
                  .threads = options_.threads,
                  .monitor = options_.monitor});
  }

  [[noreturn]] void refuse(std::string_view cause) const { refuse_graph(destination_, cause); }

 private:
  [[nodiscard]] std::int64_t usual_degree() const {
    return 1 + graph_.edge_count() / std::max<std::int64_t>(1, graph_.vertex_count());
  }

  [[nodiscard]] Census take_census() const {
    Census census;
    std::mutex mutex;
    const auto count = [&](std::int64_t first, std::int64_t last) {
      throw_if_stopped(options_.monitor);
      std::vector<double> weights;
      Census part;
      for (std::int64_t vertex = first; vertex < last; ++vertex) {
        for (const Edge& arc : graph_.edges_from(vertex)) {
          weights.push_back(arc.weight);
          if (arc.target == vertex) ++part.loops;
          if (static_cast<float>(arc.weight) != arc.weight) part.fits_float32 = false;
        }
      }
      part.weights.add(weights);
      const std::scoped_lock lock(mutex);
      census.arcs += std::ssize(weights);
      census.loops += part.loops;
      census.fits_float32 = census.fits_float32 && part.fits_float32;
      census.weights.merge(part.weights);
    };
    parallel_for(options_.threads, graph_.vertex_count(), rows_per_task(usual_degree()), count);
    return census;
  }

  static void append_from_one(const Edge& arc, std::string& text) {
    text.append(std::to_string(arc.source + 1)) += ' ';
    text.append(std::to_string(arc.target + 1)) += ' ';
    append_number(text, arc.weight);
    text += '\n';
  }

  void write_arcs(std::string_view header,
                  const std::function<void(const Edge&, std::string&)>& append) const {
    constexpr std::int64_t usual_arc_bytes = 16;
    OutputFile file(destination_);
    file.append(header);
    write_rows(file,
               {graph_.vertex_count(), usual_degree() * usual_arc_bytes, options_.threads,
                options_.monitor},
               [&](std::int64_t first, std::int64_t last, std::string& bytes) {
                 for (std::int64_t vertex = first; vertex < last; ++vertex) {
                   for (const Edge& arc : graph_.edges_from(vertex)) append(arc, bytes);
                 }
               });
    file.commit();
  }

  const std::filesystem::path& path_;
  const Graph& graph_;
  const GraphWriteOptions& options_;
  Destination destination_;
  Census census_;
};

GraphFormat graph_format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".bin") return GraphFormat::edges_bin;
  if (extension == ".u8") return GraphFormat::dense_u8;
  if (extension == ".csv") return GraphFormat::edges;
  if (extension == ".mtx") return GraphFormat::mtx;
  if (extension == ".gr") return GraphFormat::dimacs;
  if (extension == ".npy") return GraphFormat::matrix;
  throw InputError(
      fmt::format("{}: the name does not end in .bin, .u8, .csv, .mtx, .gr or .npy, so "
                  "its format is unknown",
                  path.string()),
      {{"format", "FORMAT"}});
}

double least_graph_bytes(const std::filesystem::path& path, const GraphOutline& graph,
                         GraphFormat format) {
  const auto n = static_cast<double>(graph.vertices);
  std::vector<double> vertices(100);
  for (std::int64_t i = 0; i < std::ssize(vertices); ++i) {
    const std::int64_t vertex = graph.vertices * i / std::ssize(vertices);
    vertices[i] = static_cast<double>(vertex);
  }
  const double line = 2 * least_text_bytes(vertices, true) + least_text_bytes(graph.weights, true);
  const double edges = graph.directed ? graph.arcs : graph.arcs / 2;
  constexpr double type_column = sizeof "undirected";
  switch (format) {
    case GraphFormat::edges_bin: return graph.arcs * 3 * sizeof(std::int32_t);
    case GraphFormat::dense_u8: return n * n;
    case GraphFormat::edges: return edges * (graph.directed ? line : line + type_column);
    case GraphFormat::mtx: return edges * line;
    case GraphFormat::dimacs: return graph.arcs * (line + 2);
    case GraphFormat::matrix:
      if (matrix_format_of(path) != MatrixFormat::csv) return n * n * sizeof(float);
      return graph.arcs * least_text_bytes(graph.weights, false) +
             (n * (n - 1) - graph.arcs) * sizeof "inf";
    default: return 0;
  }
}

}  // namespace
}  // namespace runnel::detail::io

double runnel::detail::least_text_bytes(std::span<const double> sample, bool is_float64) {
  constexpr double share_for_certain = 0.9;
  std::string text;
  for (const double value : sample) io::append_number(text += ',', value, is_float64);
  return share_for_certain * static_cast<double>(text.size()) / static_cast<double>(sample.size());
}

void runnel::detail::check_graph_output(const std::filesystem::path& path,
                                        const GraphOutline& graph, GraphFormat format) {
  if (format == GraphFormat::automatic) format = io::graph_format_of(path);
  const Destination destination = find_destination(path);
  // A small graph may by chance draw only weights that fit, and takes no time to find out.
  constexpr double many_arcs = 1e6;
  if (graph.arcs >= many_arcs) {
    apsp::ValueRange weights;
    weights.add(graph.weights);
    const auto n = static_cast<double>(graph.vertices);
    if (format == GraphFormat::edges_bin && !io::fits_edges_bin(weights, graph.arcs)) {
      io::refuse_graph(destination, io::edges_bin_limits);
    }
    if (format == GraphFormat::dense_u8 &&
        (graph.arcs < n * (n - 1) || !io::are_whole(weights, 0, 255))) {
      io::refuse_graph(destination, io::dense_u8_limits);
    }
  }
  destination.check_room(io::least_graph_bytes(path, graph, format));
}

void runnel::write_graph(const std::filesystem::path& path, const Graph& graph,
                         const GraphWriteOptions& options) {
  const GraphFormat format =
      options.format == GraphFormat::automatic ? detail::io::graph_format_of(path) : options.format;
  const detail::io::GraphWriter writer(path, graph, options);
  switch (format) {
    case GraphFormat::edges_bin: writer.write_edges_bin(); break;
    case GraphFormat::dense_u8: writer.write_dense_u8(); break;
    case GraphFormat::edges: writer.write_edges(); break;
    case GraphFormat::mtx: writer.write_mtx(); break;
    case GraphFormat::dimacs: writer.write_dimacs(); break;
    case GraphFormat::matrix: writer.write_adjacency(); break;
    default: writer.refuse(fmt::format("{} files cannot be written", to_string(format)));
  }
}
