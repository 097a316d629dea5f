// Graphs from dense arrays, from lists of edges and from files.
#include "graphs.hpp"

#include <cmath>
#include <utility>

#include "core/matrix_source.hpp"
#include "graph/graph_data.hpp"
#include "runnel/io.hpp"
#include "worker.hpp"

namespace runnel::python {
namespace {

using detail::apsp::infinity;

/// A dense array by SciPy's conventions. Without a mask, 0, NaN and both infinities are no edge.
/// With one, the masked entries are none, as are NaN and +infinity.
class ScipyWeights final : public detail::MatrixSource {
 public:
  ScipyWeights(Matrix entries, Matrix mask, bool unweighted)
      : MatrixSource(entries.rows(), entries.columns(), entries.is_float64()),
        entries_(std::move(entries)),
        mask_(std::move(mask)),
        unweighted_(unweighted) {}

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    entries_.source()->read(row, first_column, values);
    if (mask_.source() == nullptr) {
      for (double& value : values) {
        const double size = std::abs(value);
        value = (size > 0) & (size < infinity) ? value : infinity;
      }
    } else {
      std::vector<double> masked(values.size());
      mask_.source()->read(row, first_column, masked);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (masked[i] != 0 || std::isnan(values[i])) values[i] = infinity;
      }
    }
    if (!unweighted_) return;
    for (double& value : values) value = value < infinity ? 1 : infinity;
  }

 private:
  Matrix entries_;
  Matrix mask_;
  bool unweighted_;
};

HeldGraph dense_graph(const ContextOptions& options, const InputMatrix& weights,
                      const std::optional<InputMatrix>& mask, bool directed, bool unweighted) {
  std::optional<Graph> graph;
  run_task(options, [&](Context&, const Monitor&) {
    const Matrix masked = mask ? borrow_matrix(*mask) : Matrix();
    graph.emplace(
        Matrix(std::make_shared<ScipyWeights>(borrow_matrix(weights), masked, unweighted)),
        GraphOptions{.directed = directed});
  });
  return {*graph, weights, mask};
}

HeldGraph listed_graph(const ContextOptions& options, std::int64_t vertex_count,
                       const InputVector<std::int32_t>& sources,
                       const InputVector<std::int32_t>& targets, const InputVector<double>& weights,
                       bool directed, std::vector<std::string> labels,
                       std::vector<std::int64_t> terminals) {
  if (sources.size() != weights.size() || targets.size() != weights.size()) {
    throw InputError("every edge needs a source, a target and a weight");
  }
  std::optional<Graph> graph;
  run_task(options, [&](Context&, const Monitor&) {
    std::vector<Edge> edges(weights.size());
    for (std::size_t i = 0; i < edges.size(); ++i) {
      edges[i] = {sources.data()[i], targets.data()[i], weights.data()[i]};
    }
    graph.emplace(
        vertex_count, std::move(edges),
        GraphOptions{
            .directed = directed, .labels = std::move(labels), .terminals = std::move(terminals)});
  });
  return {*graph};
}

/// The value of an enumeration whose names are these, in order.
template <typename Enum>
Enum among(std::string_view name, std::initializer_list<std::string_view> names) {
  const auto* const found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError("no option is called " + std::string(name));
  return static_cast<Enum>(found - names.begin());
}

template <typename T>
nb::bytes bytes_of(const std::vector<T>& values) {
  return nb::bytes(values.data(), values.size() * sizeof(T));
}

ReadOptions read_options(const nb::dict& flags) {
  const auto text = [&](const char* name) { return nb::cast<std::string>(flags[name]); };
  return {.format = named(text("format"), GraphFormat::npz),
          .direction = among<Direction>(text("direction"), {"auto", "directed", "undirected"}),
          .duplicates = among<Duplicates>(text("duplicates"), {"min", "last", "sum", "error"}),
          .first_line = among<FirstLine>(text("first_line"), {"auto", "counts", "header", "edge"}),
          .zero = among<Zero>(text("zero"), {"auto", "edge", "none"}),
          .source_column = text("source_column"),
          .target_column = text("target_column"),
          .weight_column = text("weight"),
          .unweighted = nb::cast<bool>(flags["unweighted"]),
          .through_zones = nb::cast<bool>(flags["through_zones"]),
          .encoding = text("encoding"),
          .direction_column = text("direction_column"),
          .separator = among<Separator>(text("separator"),
                                        {"auto", "comma", "semicolon", "tab", "bar", "space"}),
          .decimal = among<DecimalMark>(text("decimal"), {"auto", "point", "comma"}),
          .labels = among<LabelKind>(text("labels"), {"auto", "text", "numbers"}),
          .skip_lines = nb::cast<std::int64_t>(flags["skip_lines"])};
}

nb::dict read_graph_file(const ContextOptions& options, const nb::bytes& path,
                         const nb::dict& flags) {
  const std::string name(path.c_str(), path.size());
  ReadOptions reading = read_options(flags);
  reading.threads = options.threads;
  std::optional<GraphFile> file;
  run_task(options, [&](Context&, const Monitor& monitor) {
    reading.monitor = monitor;
    file = read_graph(name, reading);
  });
  nb::dict found;
  found["graph"] = HeldGraph{file->graph};
  found["weight"] = decoded(file->record.weight_column);
  found["direction_column"] = decoded(file->record.direction_column);
  found["zones"] = file->zones;
  found["positions"] = bytes_of(file->positions);
  return found;
}

nb::list labels_in(const HeldGraph& held) {
  nb::list labels;
  for (std::int64_t vertex = 0; vertex < held.graph.vertex_count(); ++vertex) {
    labels.append(decoded(held.graph.label(vertex)));
  }
  return labels;
}

}  // namespace

void bind_graphs(nb::module_& module) {
  nb::class_<HeldGraph>(module, "Graph")
      .def_prop_ro("vertex_count", [](const HeldGraph& held) { return held.graph.vertex_count(); })
      .def_prop_ro("edge_count", [](const HeldGraph& held) { return held.graph.edge_count(); })
      .def_prop_ro("directed", [](const HeldGraph& held) { return held.graph.directed(); })
      .def("terminals", [](const HeldGraph& held) { return held.graph.terminals(); })
      .def("labels", labels_in)
      .def("arcs", [](const HeldGraph& held) { return bytes_of(detail::arcs_of(held.graph)); });
  module.def("dense_graph", dense_graph, "options"_a, "weights"_a, "mask"_a.none(), "directed"_a,
             "unweighted"_a);
  module.def("listed_graph", listed_graph, "options"_a, "vertex_count"_a, "sources"_a, "targets"_a,
             "weights"_a, "directed"_a, "labels"_a, "terminals"_a);
  module.def("read_graph", read_graph_file, "options"_a, "path"_a, "flags"_a);
}

}  // namespace runnel::python
