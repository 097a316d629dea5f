// Distances, predecessors and min-plus products, written into the caller's arrays wherever they
// lie.
#include "runnel/shortest_paths.hpp"

#include "module.hpp"
#include "runnel/host.hpp"
#include "runnel/io.hpp"
#include "task.hpp"

namespace runnel::python {
namespace {

using Vertices = std::optional<InputVector<std::int64_t>>;

std::optional<std::vector<std::int64_t>> listed(const Vertices& vertices) {
  if (!vertices) return std::nullopt;
  return std::vector(vertices->data(), vertices->data() + vertices->size());
}

template <typename T>
auto to_numpy(std::vector<T> values) {
  auto* const kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* list) noexcept { delete static_cast<std::vector<T>*>(list); });
  return nb::ndarray<nb::numpy, T, nb::ndim<1>>(kept->data(), {kept->size()}, owner);
}

nb::dict find_distances(const ContextOptions& options, const GraphFile& file,
                        std::string_view method, const Array& distances,
                        const std::optional<Array>& predecessors, const Vertices& sources,
                        const Vertices& targets, std::optional<double> max_distance) {
  constexpr std::int32_t scipy_no_predecessor = -9999;
  const PathQuery query{.paths = {named(method, Method::bellman_ford), listed(sources),
                                  listed(targets), max_distance},
                        .distances = distances,
                        .predecessors = predecessors,
                        .no_predecessor = scipy_no_predecessor};
  RunRecord run;
  run_task(options, [&](Context& context, const Monitor& monitor) {
    run = solve_paths(context, file.graph, query, {.monitor = monitor}).run;
  });
  return fields_of(run);
}

/// The starts of the rows, the columns and the distances, as a compressed sparse array has them.
nb::tuple find_reached(const ContextOptions& options, const GraphFile& file,
                       std::string_view method, const Vertices& sources, const Vertices& targets,
                       std::optional<double> max_distance) {
  ReachedRows all;
  const auto gather = [&](const ReachedRows& rows) {
    const std::size_t count = all.columns.size() + rows.columns.size();
    if (count > all.columns.capacity() && count > 1 << 22) {
      require_host_memory("the pairs within reach", 2 * 12.0 * static_cast<double>(count));
    }
    const std::int64_t before = all.starts.back();
    for (const std::int64_t start : std::span(rows.starts).subspan(1))
      all.starts.push_back(before + start);
    all.columns.insert(all.columns.end(), rows.columns.begin(), rows.columns.end());
    all.distances.insert(all.distances.end(), rows.distances.begin(), rows.distances.end());
  };
  const PathQuery query{.paths = {named(method, Method::bellman_ford), listed(sources),
                                  listed(targets), max_distance},
                        .take_reached = gather};
  run_task(options, [&](Context& context, const Monitor& monitor) {
    std::ignore = solve_paths(context, file.graph, query, {.monitor = monitor});
  });
  return nb::make_tuple(to_numpy(std::move(all.starts)), to_numpy(std::move(all.columns)),
                        to_numpy(std::move(all.distances)));
}

nb::tuple find_route(const ContextOptions& options, const GraphFile& file, std::int64_t source,
                     std::int64_t target) {
  Route route;
  run_task(options, [&](Context& context, const Monitor& monitor) {
    route = solve_paths(context, file.graph, {.route = VertexPair{source, target}},
                        {.monitor = monitor})
                .route.value();
  });
  return nb::make_tuple(route.distance, route.vertices);
}

void minplus(const Array& a, const Array& b, const Array& product, const ContextOptions& options) {
  run_task(options, [&](Context& context, const Monitor& monitor) {
    min_plus_into(context, Matrix(a), Matrix(b), product, {.monitor = monitor});
  });
}

}  // namespace

void bind_shortest_paths(nb::module_& module) {
  module.def("shortest_paths", find_distances, "options"_a, "graph"_a, "method"_a, "distances"_a,
             "predecessors"_a = nb::none(), "sources"_a = nb::none(), "targets"_a = nb::none(),
             "max_distance"_a = nb::none());
  module.def("reached", find_reached, "options"_a, "graph"_a, "method"_a, "sources"_a.none(),
             "targets"_a.none(), "max_distance"_a.none());
  module.def("route", find_route, "options"_a, "graph"_a, "source"_a, "target"_a);
  module.def("minplus", minplus, "a"_a, "b"_a, "product"_a, "options"_a);
}

}  // namespace runnel::python
