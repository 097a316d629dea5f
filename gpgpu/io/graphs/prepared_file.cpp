// A prepared network in a file. docs/formats.md gives the layout.
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "core/unicode.hpp"
#include "io/bytes/binary.hpp"
#include "io/graphs/readers.hpp"
#include "io/results/output_file.hpp"
#include "paths/hierarchy/prepared.hpp"

namespace runnel {
namespace detail::io {
namespace {

constexpr std::string_view prepared_signature = "\x89Runnel\n";
constexpr std::uint32_t prepared_version = 1;

struct PreparedHeader {
  std::array<char, 8> signature{};
  std::uint32_t version = 0;
  std::uint32_t checksum = 0;  ///< The CRC-32 of all that follows the header.
  std::uint64_t file_bytes = 0;
};

/// A network taken apart into numbers, text and lists.
struct StoredNetwork {
  GraphData graph;
  ReadRecord record;
  std::int64_t zones = 0;
  std::vector<Position> positions;
  LinkTable links;  ///< With no links if they are the arcs.
  apsp::StoredHierarchy hierarchy;
};

/// The order of the file, for writing and for reading.
void visit_parts(StoredNetwork& network, auto& part) {
  GraphData& graph = network.graph;
  part(graph.vertex_count, graph.edge_count, graph.directed, graph.weights.float32,
       graph.first_label, graph.labels, graph.terminals, graph.arcs);
  ReadRecord& record = network.record;
  part(record.source_column, record.target_column, record.weight_column, record.direction_column,
       record.weighted, record.duplicates);
  part(network.zones, network.positions, network.links.links, network.links.columns);
  apsp::StoredHierarchy& hierarchy = network.hierarchy;
  part(hierarchy.places, hierarchy.bound, hierarchy.potentials, hierarchy.ranks, hierarchy.parents);
  for (apsp::HigherArcs* arcs : {&hierarchy.up, &hierarchy.down}) {
    part(arcs->starts, arcs->ends, arcs->weights);
  }
}

std::uint32_t checksum_of(std::string_view bytes, int threads, const Monitor& monitor) {
  constexpr std::int64_t piece = 1 << 22;
  std::vector<uLong> sums(bytes.size() / piece + 1);
  parallel_for(threads, std::ssize(bytes), piece, [&](std::int64_t first, std::int64_t last) {
    throw_if_stopped(monitor);
    sums[first / piece] = crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[first]), last - first);
  });
  uLong sum = 0;
  for (std::int64_t first = 0; first < std::ssize(bytes); first += piece) {
    sum = crc32_combine(sum, sums[first / piece], std::min(piece, std::ssize(bytes) - first));
  }
  return sum;
}

template <typename T>
concept StoredAsInteger = std::is_integral_v<T> || std::is_enum_v<T>;

class NetworkWriter {
 public:
  void operator()(const auto&... parts) { (put(parts), ...); }

  std::string bytes;

 private:
  void put(StoredAsInteger auto value) { append_bytes(bytes, static_cast<std::int64_t>(value)); }
  void put(double value) { append_bytes(bytes, value); }
  void put(const LinkColumn& column) { (*this)(column.name, column.values); }

  template <std::ranges::range List>
  void put(const List& list) {
    put(list.size());
    if constexpr (std::is_trivially_copyable_v<typename List::value_type>) {
      bytes.append(reinterpret_cast<const char*>(list.data()), list.size() * sizeof list[0]);
    } else {
      for (const auto& item : list) put(item);
    }
  }
};

class NetworkReader {
 public:
  explicit NetworkReader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... parts) { (get(parts), ...); }

 private:
  const char* take(std::uint64_t count, std::size_t size) {
    if (count > rest_.size() / size) throw InputError("a list runs past its end");
    return std::exchange(rest_, rest_.substr(count * size)).data();
  }

  template <StoredAsInteger T>
  void get(T& value) {
    value = static_cast<T>(load<std::int64_t>(take(1, 8)));
  }
  void get(double& value) { value = load<double>(take(1, 8)); }
  void get(LinkColumn& column) { (*this)(column.name, column.values); }

  template <std::ranges::range List>
  void get(List& list) {
    using Item = List::value_type;
    std::uint64_t count = 0;
    get(count);
    if constexpr (std::is_trivially_copyable_v<Item>) {
      const char* const first = take(count, sizeof(Item));
      list.reserve(count);
      prefer_huge_pages(list.data(), count * sizeof(Item));
      list.resize(count);
      if (count > 0) std::memcpy(static_cast<void*>(list.data()), first, count * sizeof(Item));
    } else {
      while (list.size() < count) get(list.emplace_back());
    }
  }

  std::string_view rest_;
};

std::string_view checked_body(const InputFile& file, const Monitor& monitor) {
  if (!looks_like_prepared(file)) file.fail("this is not a network that `runnel prepare` wrote");
  if (file.bytes().size() < sizeof(PreparedHeader)) file.fail("the file is cut short");
  const auto header = load<PreparedHeader>(file.bytes().data());
  if (header.version != prepared_version) {
    file.refuse(
        fmt::format("this is a prepared network of version {}, and only {} is known; it is "
                    "damaged, or from a later release of Runnel",
                    header.version, prepared_version));
  }
  if (header.file_bytes != file.bytes().size()) {
    file.fail(fmt::format("the file is {}: it has {} bytes, and its header says {}",
                          header.file_bytes > file.bytes().size() ? "cut short" : "damaged",
                          file.size(), header.file_bytes));
  }
  const std::string_view body = file.bytes().substr(sizeof header);
  if (checksum_of(body, file.threads(), monitor) != header.checksum) {
    file.fail("the file is damaged: its checksum is wrong");
  }
  return body;
}

/// A checksum shows no more than that the file is as it was written, so all is checked again.
GraphFile restored(StoredNetwork network) {
  const std::int64_t n = network.graph.vertex_count;
  const std::vector<Edge>& links = network.links.links;
  const std::size_t link_count = links.empty() ? network.graph.arcs.size() : links.size();
  const auto is_vertex = [&](std::int64_t vertex) { return vertex >= 0 && vertex < n; };
  const bool fits =
      n <= std::ssize(network.hierarchy.ranks) && network.zones >= 0 && network.zones <= n &&
      std::max<std::int64_t>(0, network.graph.first_label) <= INT64_MAX - n &&
      (network.positions.empty() || std::ssize(network.positions) == n) &&
      network.record.duplicates >= Duplicates::min &&
      network.record.duplicates <= Duplicates::error &&
      std::ranges::all_of(
          links,
          [&](const Edge& link) { return is_vertex(link.source) && is_vertex(link.target); }) &&
      std::ranges::all_of(network.links.columns, [&](const LinkColumn& column) {
        return column.values.size() == link_count;
      });
  if (!fits) throw InputError("its parts do not fit each other");
  network.record.format = GraphFormat::prepared;
  network.record.direction_reason = "as the file says";
  std::vector<Edge> arcs = std::move(network.graph.arcs);
  const Graph graph =
      with_arcs(network.graph, std::move(arcs), Duplicates::error, network.graph.weights.float32);
  return {apsp::with_hierarchy(graph, std::move(network.hierarchy)), std::move(network.record),
          network.zones, std::move(network.positions), std::move(network.links)};
}

/// Only the weights are still open.
void check_options_are_settled(const InputFile& file, const GraphFile& network,
                               const ReadOptions& options) {
  const auto refuse_if = [&](bool differs, std::string_view what) {
    if (!differs) return;
    file.fail(
        fmt::format("{} was settled when the network was prepared; prepare it again from its "
                    "first file",
                    what));
  };
  refuse_if(options.direction == Direction::undirected && network.graph.directed(),
            "the direction of its edges");
  refuse_if(options.through_zones && !network.graph.terminals().empty(),
            "whether paths may cross zones");
  refuse_if(
      options.duplicates != Duplicates::min && options.duplicates != network.record.duplicates,
      "the rule for duplicates");
}

}  // namespace

bool looks_like_prepared(const InputFile& file) {
  return file.bytes().starts_with(prepared_signature);
}

GraphFile read_prepared(const InputFile& file, const ReadOptions& options) {
  NetworkReader reader(checked_body(file, options.monitor));
  require_host_memory(file.name(), 1.5 * static_cast<double>(file.size()));
  std::optional<GraphFile> network;
  try {
    StoredNetwork stored;
    visit_parts(stored, reader);
    network = restored(std::move(stored));
  } catch (const InputError& error) {
    file.fail(fmt::format("the file is damaged: {}", error.what()));
  }
  check_options_are_settled(file, *network, options);

  try {
    for (const std::string& name : options.kept_columns) std::ignore = network->links.column(name);
    Context context({.backend = Backend::cpu, .threads = options.threads});
    if (options.unweighted && network->record.weighted) {
      std::vector<double> ones;
      for (const Edge& link : links_of(*network)) {
        ones.push_back(link.weight == infinity ? infinity : 1);
      }
      network = with_weights(context, std::move(*network), ones, options.monitor);
      network->record.weighted = false;
    } else if (!options.weight_column.empty() &&
               options.weight_column != network->record.weight_column) {
      network = with_weights(context, std::move(*network), options.weight_column, options.monitor);
    }
  } catch (const InputError& error) {
    file.fail(error.what());
  }
  return std::move(*network);
}

}  // namespace detail::io

void write_prepared(OutputFile& file, const GraphFile& network, const Monitor& monitor) {
  namespace io = detail::io;
  if (!network.graph.is_prepared()) throw InputError("the graph has not been prepared");
  io::StoredNetwork stored{network.graph.data(), network.record,
                           network.zones,        network.positions,
                           network.links,        detail::apsp::stored(*network.graph.prepared())};
  stored.graph.arcs = detail::arcs_of(network.graph);
  for (std::string& label : stored.graph.labels) label = detail::composed(label);
  if (stored.links.links == stored.graph.arcs) stored.links.links.clear();
  io::NetworkWriter writer;
  io::visit_parts(stored, writer);

  io::PreparedHeader header{.version = io::prepared_version,
                            .checksum = io::checksum_of(writer.bytes, 0, monitor),
                            .file_bytes = sizeof(io::PreparedHeader) + writer.bytes.size()};
  std::ranges::copy(io::prepared_signature, header.signature.begin());
  std::string head;
  io::append_bytes(head, header);
  file.append(head);
  file.append(writer.bytes);
}

}  // namespace runnel
