// New weights for the links of a network.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/unicode.hpp"
#include "graph/graph_data.hpp"
#include "io/bytes/text.hpp"
#include "runnel/io.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel {

const LinkColumn& LinkTable::column(std::string_view name) const {
  const std::string asked = detail::composed(name);
  const bool is_exact = std::ranges::count(columns, asked, &LinkColumn::name) > 0;
  const auto matches = [&](const LinkColumn& column) {
    return is_exact ? column.name == asked
                    : detail::io::lower_case(column.name) == detail::io::lower_case(asked);
  };
  const auto count = std::ranges::count_if(columns, matches);
  if (count == 1) return *std::ranges::find_if(columns, matches);
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(),
                         [](const LinkColumn& column) { return detail::io::excerpt(column.name); });
  throw InputError(
      fmt::format("{} {}; {}{}", count > 1 ? "several columns are" : "no column of numbers is",
                  detail::io::excerpt(asked),
                  names.empty() ? "the graph has none" : "the graph has ", fmt::join(names, ", ")));
}

std::vector<Edge> links_of(const GraphFile& file) {
  return file.links.links.empty() ? detail::arcs_of(file.graph) : file.links.links;
}

GraphFile with_weights(Context& context, GraphFile file, std::span<const double> weights,
                       const Monitor& monitor) {
  std::vector<Edge> links = links_of(file);
  if (weights.size() != links.size()) {
    throw InputError(
        fmt::format("{} weights were given for {} links", weights.size(), links.size()));
  }
  const Graph before = file.graph;
  for (std::size_t i = 0; i < links.size(); ++i) {
    links[i].weight = weights[i];
    if (!std::isnan(weights[i])) continue;
    throw InputError(fmt::format("the link from {} to {} has no value to be its weight",
                                 before.label(links[i].source), before.label(links[i].target)));
  }
  file.graph = detail::with_arcs(before.data(), links, file.record.duplicates);
  if (before.is_prepared()) file.graph = prepare(context, file.graph, monitor, &before);
  file.links.links = std::move(links);
  file.record.weight_column.clear();
  file.record.weighted = true;
  return file;
}

GraphFile with_weights(Context& context, GraphFile file, std::string_view column,
                       const Monitor& monitor) {
  const LinkColumn chosen = file.links.column(column);
  file = with_weights(context, std::move(file), chosen.values, monitor);
  file.record.weight_column = chosen.name;
  return file;
}

}  // namespace runnel
