// Graphs from dense arrays, from lists of edges and from files.
#include <cmath>
#include <utility>

#include "module.hpp"
#include "runnel/io.hpp"
#include "task.hpp"

namespace runnel::python {
namespace {

Graph dense_graph(const ContextOptions& options, const Array& weights, bool directed,
                  EntryRule rule) {
  std::optional<Graph> graph;
  run_task(options, [&](Context& context, const Monitor&) {
    graph.emplace(context, Matrix(weights), GraphOptions{.directed = directed, .entries = rule});
  });
  return *graph;
}

Graph listed_graph(const ContextOptions& options, std::int64_t vertex_count,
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
  return *graph;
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
  found["graph"] = file->graph;
  found["weight"] = decoded(file->record.weight_column);
  found["direction_column"] = decoded(file->record.direction_column);
  found["zones"] = file->zones;
  found["positions"] = bytes_of(file->positions);
  return found;
}

nb::list labels_in(const Graph& graph) {
  nb::list labels;
  for (std::int64_t vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    labels.append(decoded(graph.label(vertex)));
  }
  return labels;
}

nb::bytes arcs_in(const Graph& graph) {
  std::vector<Edge> arcs;
  for (std::int64_t vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    std::ranges::copy(graph.edges_from(vertex), std::back_inserter(arcs));
  }
  return bytes_of(arcs);
}

}  // namespace

void bind_graphs(nb::module_& module) {
  nb::enum_<EntryRule>(module, "EntryRule")
      .value("plain", EntryRule::plain)
      .value("nonzero", EntryRule::nonzero)
      .value("unweighted", EntryRule::unweighted);
  nb::class_<Graph>(module, "Graph")
      .def_prop_ro("vertex_count", &Graph::vertex_count)
      .def_prop_ro("edge_count", &Graph::edge_count)
      .def_prop_ro("directed", &Graph::directed)
      .def("terminals", &Graph::terminals)
      .def("labels", labels_in)
      .def("arcs", arcs_in);
  module.def("dense_graph", dense_graph, "options"_a, "weights"_a, "directed"_a, "rule"_a);
  module.def("listed_graph", listed_graph, "options"_a, "vertex_count"_a, "sources"_a, "targets"_a,
             "weights"_a, "directed"_a, "labels"_a, "terminals"_a);
  module.def("read_graph", read_graph_file, "options"_a, "path"_a, "flags"_a);
}

}  // namespace runnel::python
