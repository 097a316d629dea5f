// The questions about a network other than its matrix of distances, and the files that go with
// them.
#include <algorithm>
#include <cstring>

#include "module.hpp"
#include "runnel/host.hpp"
#include "runnel/path_io.hpp"
#include "task.hpp"

namespace runnel::python {
namespace {

template <typename T>
nb::object to_numpy(std::vector<T> values) {
  auto* const kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* list) noexcept { delete static_cast<std::vector<T>*>(list); });
  return nb::ndarray<nb::numpy, T, nb::ndim<1>>(kept->data(), {kept->size()}, owner).cast();
}

template <typename Item, typename T>
nb::object column_of(const std::vector<Item>& items, T Item::* member) {
  std::vector<T> values(items.size());
  std::ranges::transform(items, values.begin(), member);
  return to_numpy(std::move(values));
}

template <typename T>
std::optional<std::vector<T>> vector_in(const nb::dict& asked, const char* name) {
  const auto array = nb::cast<std::optional<InputVector<T>>>(asked.get(name, nb::none()));
  return array ? std::optional(std::vector(array->data(), array->data() + array->size()))
               : std::nullopt;
}

PathQuery query_in(const nb::dict& asked) {
  PathQuery query{.paths = {named(nb::cast<std::string>(asked["method"]), Method::bellman_ford),
                            vector_in<std::int64_t>(asked, "sources"),
                            vector_in<std::int64_t>(asked, "targets"),
                            nb::cast<std::optional<double>>(asked["max_distance"])},
                  .vertex_stats = asked.contains("stats"),
                  .betweenness = asked.contains("betweenness"),
                  .nearest = nb::cast<std::int64_t>(asked.get("nearest", nb::int_(0))),
                  .opportunities = vector_in<double>(asked, "opportunities")};
  if (const auto ends = vector_in<std::int64_t>(asked, "route"))
    query.route = {ends->at(0), ends->at(1)};
  if (asked.contains("trips")) {
    const auto bytes = nb::cast<InputVector<std::uint8_t>>(asked["trips"]);
    std::vector<Trip>& trips = query.trips.emplace(bytes.size() / sizeof(Trip));
    std::copy_n(bytes.data(), trips.size() * sizeof(Trip),
                reinterpret_cast<std::uint8_t*>(trips.data()));
  }
  return query;
}

void gather(ReachedRows& all, const ReachedRows& rows) {
  if (rows.first_row == 0) all = {};
  const std::size_t count = all.columns.size() + rows.columns.size();
  if (count > all.columns.capacity() && count > 1 << 22) {
    require_host_memory("the pairs within reach", 2 * 12.0 * static_cast<double>(count));
  }
  const std::int64_t before = all.starts.back();
  for (const std::int64_t start : std::span(rows.starts).subspan(1))
    all.starts.push_back(before + start);
  all.columns.insert(all.columns.end(), rows.columns.begin(), rows.columns.end());
  all.distances.insert(all.distances.end(), rows.distances.begin(), rows.distances.end());
}

/// Python's results are float64, and so take whole numbers past 2⁵³ rounded.
PathAnswer solve_in_float64(Context& context, const Graph& graph, const PathQuery& query,
                            const Monitor& monitor) try {
  return solve_paths(context, graph, query, {.monitor = monitor});
} catch (const UnsupportedError& error) {
  if (std::ranges::count(error.remedies(), "f64", &Remedy::value) == 0) throw;
  return solve_paths(context, graph, query, {.precision = Precision::f64, .monitor = monitor});
}

/// `asked` has the keys that query_in() reads, and perhaps "reached", "inward", and "along" with
/// its "tables" to fill.
nb::dict ask(const ContextOptions& options, const GraphFile& file, const nb::dict& asked) {
  PathQuery query = query_in(asked);
  ReachedRows reached;
  if (asked.contains("reached")) query.take_reached = std::bind_front(gather, std::ref(reached));
  const auto along = nb::cast<std::vector<std::string>>(asked.get("along", nb::list()));
  const auto tables =
      nb::cast<std::vector<nb::ndarray<double, nb::ndim<2>, nb::c_contig, nb::device::cpu>>>(
          asked.get("tables", nb::list()));
  if (!tables.empty()) {
    query.take_along = [&](std::int64_t first, std::span<const Matrix> parts) {
      for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::size_t width = tables.at(i).shape(1);
        for (std::int64_t row = 0; row < parts[i].rows(); ++row) {
          parts[i].read_row(row, {tables[i].data() + (first + row) * width, width});
        }
      }
    };
  }
  const bool is_inward = asked.contains("inward");
  PathAnswer answer;
  run_task(options, [&](Context& context, const Monitor& monitor) {
    for (const std::string& name : along) query.along.push_back(on_arcs(file, name));
    answer =
        solve_in_float64(context, is_inward ? reversed(file.graph) : file.graph, query, monitor);
    if (query.trips) answer.loads.on_arcs = on_links(file, answer.loads.on_arcs);
  });

  nb::dict found;
  if (answer.route) {
    found["route"] = nb::make_tuple(answer.route->distance, answer.route->vertices);
    return found;
  }
  found["run"] = fields_of(answer.run);
  found["reached"] =
      nb::make_tuple(to_numpy(std::move(reached.distances)), to_numpy(std::move(reached.columns)),
                     to_numpy(std::move(reached.starts)));
  found["reach"] = column_of(answer.vertex_stats, &VertexStats::reach);
  found["eccentricity"] = column_of(answer.vertex_stats, &VertexStats::eccentricity);
  found["distance_sum"] = column_of(answer.vertex_stats, &VertexStats::sum);
  found["closeness"] = column_of(answer.vertex_stats, &VertexStats::closeness);
  found["harmonic_closeness"] = column_of(answer.vertex_stats, &VertexStats::harmonic_closeness);
  found["efficiency"] = column_of(answer.vertex_stats, &VertexStats::efficiency);
  found["opportunities"] = to_numpy(std::move(answer.opportunities));
  found["loads"] = nb::make_tuple(to_numpy(std::move(answer.loads.on_arcs)),
                                  answer.loads.unassigned_trips, answer.loads.unassigned_demand);
  found["betweenness"] = nb::make_tuple(to_numpy(std::move(answer.betweenness.of_vertices)),
                                        to_numpy(std::move(answer.betweenness.of_arcs)));
  return found;
}

nb::bytes trips_from_file(const ContextOptions& options, const GraphFile& file,
                          const nb::bytes& path, const std::string& matrix,
                          const std::string& encoding) {
  const std::string name(path.c_str(), path.size());
  std::vector<Trip> trips;
  run_task(options, [&](Context&, const Monitor& monitor) {
    trips = read_trips(name, file.graph, {file.zones, matrix, encoding, monitor});
  });
  return nb::bytes(trips.data(), trips.size() * sizeof(Trip));
}

void save_tables(const ContextOptions& options, const nb::bytes& path,
                 const std::vector<Array>& arrays, const std::vector<std::string>& along,
                 std::vector<std::string> rows, std::vector<std::string> columns) {
  const std::string name(path.c_str(), path.size());
  const std::vector<Matrix> tables(arrays.begin(), arrays.end());
  run_task(options, [&](Context&, const Monitor& monitor) {
    const MatrixShape shape{tables.at(0).rows(), tables[0].columns(), rows != columns};
    WriteOptions writing{settle_format(name, MatrixFormat::automatic),
                         {std::move(rows), std::move(columns)},
                         {},
                         options.threads,
                         monitor,
                         true};
    if (writing.format == MatrixFormat::csv && !along.empty())
      writing.format = MatrixFormat::long_csv;
    OutputSet outputs;
    start_tables(outputs, outputs.open(name), shape, along, writing)(0, tables);
    outputs.commit();
  });
}

}  // namespace

void bind_networks(nb::module_& module) {
  module.def("ask", ask, "options"_a, "graph"_a, "asked"_a);
  module.def("read_trips", trips_from_file, "options"_a, "graph"_a, "path"_a, "matrix"_a,
             "encoding"_a);
  module.def("save_tables", save_tables, "options"_a, "path"_a, "arrays"_a, "along"_a, "rows"_a,
             "columns"_a);
}

}  // namespace runnel::python
