// Graphs: from dense arrays, from lists of edges, from files and from each other.
#include <nanobind/stl/pair.h>

#include <cstring>
#include <utility>

#include "module.hpp"
#include "runnel/output.hpp"
#include "runnel/shortest_paths.hpp"
#include "task.hpp"

namespace runnel::python {
namespace {

GraphFile dense_graph(const ContextOptions& options, const Array& weights, bool directed,
                      EntryRule rule) {
  std::optional<Graph> graph;
  run_task(options, [&](Context& context, const Monitor&) {
    graph.emplace(context, Matrix(weights), GraphOptions{.directed = directed, .entries = rule});
  });
  return {*graph};
}

GraphFile listed_graph(const ContextOptions& options, std::int64_t vertex_count,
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

template <typename T>
void copy_bytes(nb::handle from, std::vector<T>& values) {
  const auto bytes = nb::cast<nb::bytes>(from);
  values.resize(bytes.size() / sizeof(T));
  if (!values.empty())
    std::memcpy(static_cast<void*>(values.data()), bytes.data(), values.size() * sizeof(T));
}

ReadOptions read_options(const nb::dict& flags) {
  const auto text = [&](const char* name) { return nb::cast<std::string>(flags[name]); };
  return {.format = named(text("format"), GraphFormat::prepared),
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
          .skip_lines = nb::cast<std::int64_t>(flags["skip_lines"]),
          .keep_links = true};
}

GraphFile read_graph_file(const ContextOptions& options, const nb::bytes& path,
                          const nb::dict& flags) {
  const std::string name(path.c_str(), path.size());
  ReadOptions reading = read_options(flags);
  reading.threads = options.threads;
  std::optional<GraphFile> file;
  run_task(options, [&](Context&, const Monitor& monitor) {
    reading.monitor = monitor;
    file = read_graph(name, reading);
  });
  return std::move(*file);
}

void save_graph(const ContextOptions& options, const GraphFile& file, const nb::bytes& path) {
  const std::string name(path.c_str(), path.size());
  run_task(options, [&](Context&, const Monitor& monitor) {
    OutputSet outputs;
    write_prepared(outputs.open(name), file, monitor);
    outputs.commit();
  });
}

GraphFile prepared_graph(const ContextOptions& options, GraphFile file) {
  run_task(options, [&](Context& context, const Monitor& monitor) {
    file.graph = prepare(context, file.graph, monitor);
  });
  return file;
}

template <typename Weights>
GraphFile reweighted(const ContextOptions& options, GraphFile file, const Weights& weights) {
  run_task(options, [&](Context& context, const Monitor& monitor) {
    file = with_weights(context, std::move(file), weights, monitor);
  });
  return file;
}

GraphFile with_more_terminals(const ContextOptions& options, GraphFile file,
                              const std::vector<std::int64_t>& terminals) {
  run_task(options, [&](Context& context, const Monitor& monitor) {
    const bool was_prepared = file.graph.is_prepared();
    file.graph = with_terminals(file.graph, terminals);
    if (was_prepared) file.graph = prepare(context, file.graph, monitor);
  });
  return file;
}

nb::list labels_in(const GraphFile& file) {
  nb::list labels;
  for (std::int64_t vertex = 0; vertex < file.graph.vertex_count(); ++vertex) {
    labels.append(decoded(file.graph.label(vertex)));
  }
  return labels;
}

/// What a graph has beside its vertices and arcs, by the names of its pickles.
nb::dict extras_of(const GraphFile& file) {
  nb::list columns;
  for (const LinkColumn& column : file.links.columns) {
    columns.append(nb::make_tuple(decoded(column.name), bytes_of(column.values)));
  }
  nb::dict extras;
  extras["_link_bytes"] = bytes_of(file.links.links);
  extras["_column_bytes"] = columns;
  extras["_duplicates"] = static_cast<int>(file.record.duplicates);
  extras["_weight"] = decoded(file.record.weight_column);
  extras["_direction_column"] = decoded(file.record.direction_column);
  extras["_zone_count"] = file.zones;
  extras["_positions"] = bytes_of(file.positions);
  return extras;
}

/// Any may be left out.
void set_extras(GraphFile& file, const nb::dict& extras) {
  const auto text = [&](const char* name) {
    return nb::cast<std::optional<std::string>>(extras.get(name, nb::none())).value_or("");
  };
  const nb::bytes none("");
  file.links.columns.clear();
  copy_bytes(extras.get("_link_bytes", none), file.links.links);
  for (const nb::handle column : extras.get("_column_bytes", nb::list())) {
    copy_bytes(column[1], file.links.columns.emplace_back(nb::cast<std::string>(column[0])).values);
  }
  file.record.duplicates =
      static_cast<Duplicates>(nb::cast<int>(extras.get("_duplicates", nb::int_(0))));
  file.record.weight_column = text("_weight");
  file.record.direction_column = text("_direction_column");
  file.zones = nb::cast<std::int64_t>(extras.get("_zone_count", nb::int_(0)));
  copy_bytes(extras.get("_positions", none), file.positions);
}

}  // namespace

void bind_graphs(nb::module_& module) {
  nb::enum_<EntryRule>(module, "EntryRule")
      .value("plain", EntryRule::plain)
      .value("nonzero", EntryRule::nonzero)
      .value("unweighted", EntryRule::unweighted);
  using File = const GraphFile&;
  nb::class_<GraphFile>(module, "Graph")
      .def_prop_ro("vertex_count", [](File file) { return file.graph.vertex_count(); })
      .def_prop_ro("edge_count", [](File file) { return file.graph.edge_count(); })
      .def_prop_ro("directed", [](File file) { return file.graph.directed(); })
      .def_prop_ro("is_prepared", [](File file) { return file.graph.is_prepared(); })
      .def_prop_ro("weight", [](File file) { return decoded(file.record.weight_column); })
      .def_prop_ro("direction_column",
                   [](File file) { return decoded(file.record.direction_column); })
      .def_ro("zones", &GraphFile::zones)
      .def("positions", [](File file) { return bytes_of(file.positions); })
      .def("terminals", [](File file) { return file.graph.terminals(); })
      .def("labels", labels_in)
      .def_prop_ro("first_label", [](File file) { return file.graph.first_label(); })
      .def_prop_ro("end_columns",
                   [](File file) {
                     return std::vector{decoded(file.record.source_column),
                                        decoded(file.record.target_column)};
                   })
      .def("arcs", [](File file) { return bytes_of(links_of({file.graph})); })
      .def("links", [](File file) { return bytes_of(links_of(file)); })
      .def("extras", extras_of)
      .def("set_extras", set_extras, "extras"_a);
  module.def("prepare", prepared_graph, "options"_a, "graph"_a);
  module.def("with_terminals", with_more_terminals, "options"_a, "graph"_a, "terminals"_a);
  module.def("save_graph", save_graph, "options"_a, "graph"_a, "path"_a);
  module.def("with_column", reweighted<std::string>, "options"_a, "graph"_a, "name"_a);
  module.def(
      "with_weights",
      [](const ContextOptions& options, File file, const InputVector<double>& weights) {
        return reweighted(options, file, std::span(weights.data(), weights.size()));
      },
      "options"_a, "graph"_a, "weights"_a);
  module.def("dense_graph", dense_graph, "options"_a, "weights"_a, "directed"_a, "rule"_a);
  module.def("listed_graph", listed_graph, "options"_a, "vertex_count"_a, "sources"_a, "targets"_a,
             "weights"_a, "directed"_a, "labels"_a, "terminals"_a);
  module.def("read_graph", read_graph_file, "options"_a, "path"_a, "flags"_a);
}

}  // namespace runnel::python
