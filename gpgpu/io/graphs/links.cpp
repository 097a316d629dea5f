// The links of a network: their columns, new weights for them, and the arcs that they make.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/unicode.hpp"
#include "graph/graph_data.hpp"
#include "io/bytes/text.hpp"
#include "io/tables/formula.hpp"
#include "runnel/io.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel {
namespace {

namespace io = detail::io;

/// Those of that name, in any letter case if none is exactly so.
std::vector<const LinkColumn*> columns_named(const LinkTable& table, std::string_view name) {
  const std::string asked = detail::composed(name);
  const bool is_exact = std::ranges::count(table.columns, asked, &LinkColumn::name) > 0;
  std::vector<const LinkColumn*> found;
  for (const LinkColumn& column : table.columns) {
    if (is_exact ? column.name == asked : io::lower_case(column.name) == io::lower_case(asked)) {
      found.push_back(&column);
    }
  }
  return found;
}

[[noreturn]] void throw_gap(const GraphFile& file, const LinkColumn& column, std::size_t link) {
  const Edge edge = links_of(file)[link];
  throw InputError(fmt::format("{}{}the link from {} to {} has no finite value for {}",
                               column.first_gap, column.first_gap.empty() ? "" : ": ",
                               file.graph.label(edge.source), file.graph.label(edge.target),
                               io::excerpt(column.name)));
}

const LinkColumn& whole_column(const GraphFile& file, std::string_view name) {
  const LinkColumn& column = file.links.column(name);
  const auto gap =
      std::ranges::find_if(column.values, [](double value) { return std::isnan(value); });
  if (gap != column.values.end()) throw_gap(file, column, gap - column.values.begin());
  return column;
}

/// For each link, the arc that it makes, or -1 if the rule for duplicates passes it over. Of
/// equally light links, the first counts.
std::vector<std::int64_t> arcs_of_links(const GraphFile& file, std::span<const Edge> arcs) {
  const std::vector<Edge> links = links_of(file);
  std::vector<std::int64_t> starts(file.graph.vertex_count() + 1);
  for (const Edge& arc : arcs) ++starts[arc.source + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::int64_t> made(links.size(), -1);
  std::vector<std::int64_t> makers(arcs.size(), -1);
  for (std::int64_t link = 0; link < std::ssize(links); ++link) {
    const auto [source, target, weight] = links[link];
    if (weight == io::infinity) continue;
    const auto arc =
        std::ranges::lower_bound(arcs.begin() + starts[source], arcs.begin() + starts[source + 1],
                                 target, {}, &Edge::target) -
        arcs.begin();
    if (arc == starts[source + 1] || arcs[arc].target != target)
      throw InputError("the links are not those of the graph");
    const Duplicates rule = file.record.duplicates;
    if (rule == Duplicates::min && (weight != arcs[arc].weight || makers[arc] >= 0)) continue;
    if (rule == Duplicates::last && makers[arc] >= 0) made[makers[arc]] = -1;
    made[link] = arc;
    makers[arc] = link;
  }
  return made;
}

}  // namespace

const LinkColumn& LinkTable::column(std::string_view name) const {
  const std::vector<const LinkColumn*> found = columns_named(*this, name);
  if (found.size() == 1) return *found[0];
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(),
                         [](const LinkColumn& column) { return io::excerpt(column.name); });
  throw InputError(
      fmt::format("{} {}; {}{}", found.empty() ? "no column of numbers is" : "several columns are",
                  io::excerpt(name), names.empty() ? "the graph has none" : "the graph has ",
                  fmt::join(names, ", ")));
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

GraphFile with_weights(Context& context, GraphFile file, std::string_view text,
                       const Monitor& monitor) {
  const auto formula =
      columns_named(file.links, text).empty() ? io::Formula::parse(text) : std::nullopt;
  std::vector<const LinkColumn*> terms;
  for (const std::string& name : formula ? formula->names : std::vector{std::string(text)}) {
    terms.push_back(&whole_column(file, name));
  }
  const std::string name = formula ? std::string(text) : terms[0]->name;
  std::vector<double> weights = terms[0]->values;
  for (std::size_t link = 0; formula && link < weights.size(); ++link) {
    weights[link] = formula->evaluate([&](std::size_t term) { return terms[term]->values[link]; });
  }
  file = with_weights(context, std::move(file), weights, monitor);
  file.record.weight_column = name;
  return file;
}

std::vector<double> on_arcs(const GraphFile& file, std::string_view name) {
  const LinkColumn& column = whole_column(file, name);
  const std::vector<Edge> arcs = detail::arcs_of(file.graph);
  std::vector<double> values(arcs.size());
  for (std::size_t link = 0; const std::int64_t arc : arcs_of_links(file, arcs)) {
    const double value = column.values[link++];
    if (arc < 0) continue;
    if (std::isinf(value)) throw_gap(file, {column.name}, link - 1);
    values[arc] = values[arc] == 0 ? value : detail::apsp::decimal_sum(values[arc], value);
  }
  return values;
}

std::vector<double> on_links(const GraphFile& file, std::span<const double> of_arcs) {
  const std::vector<Edge> arcs = detail::arcs_of(file.graph);
  if (of_arcs.size() != arcs.size()) {
    throw InputError(fmt::format("{} values were given for {} arcs", of_arcs.size(), arcs.size()));
  }
  const std::vector<std::int64_t> made = arcs_of_links(file, arcs);
  std::vector<double> values(made.size());
  std::ranges::transform(made, values.begin(),
                         [&](std::int64_t arc) { return arc < 0 ? 0 : of_arcs[arc]; });
  return values;
}

}  // namespace runnel
