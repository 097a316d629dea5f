// Distances, predecessors and min-plus products, written into the caller's arrays wherever they
// lie.
#include "runnel/shortest_paths.hpp"

#include "module.hpp"
#include "runnel/io.hpp"
#include "task.hpp"

namespace runnel::python {
namespace {

using Vertices = std::optional<InputVector<std::int64_t>>;

std::optional<std::vector<std::int64_t>> listed(const Vertices& vertices) {
  if (!vertices) return std::nullopt;
  return std::vector(vertices->data(), vertices->data() + vertices->size());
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
  module.def("minplus", minplus, "a"_a, "b"_a, "product"_a, "options"_a);
}

}  // namespace runnel::python
