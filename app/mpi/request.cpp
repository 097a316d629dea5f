#include "mpi/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <utility>

#include "cli/apsp/command.hpp"
#include "cli/command.hpp"
#include "graph/graph_data.hpp"
#include "runnel/error.hpp"
#include "runnel/output.hpp"

namespace runnel::mpi {
namespace {

using Words = std::span<const std::string>;

constexpr std::int64_t largest_block = 16384;

cli::Parameter grid_flag(Request& request) {
  return cli::sides_flag("--grid", "RxC",
                         "Rows and columns of ranks; by default as square as can be", request.grid,
                         {1, 1}, 1'000'000);
}

cli::Parameter block_flag(Request& request) {
  return cli::integer_parameter(
      "--block", "The side of the blocks that ranks take in turn; by default up to 512",
      smallest_block, largest_block, [&request](std::int64_t block) {
        if (block % smallest_block != 0) {
          throw InputError(
              fmt::format("--block must be a multiple of {}, not {}", smallest_block, block));
        }
        request.block = block;
      });
}

/// Narrows a flag of `runnel apsp` to some of its values.
std::function<void(Words)> only_with(std::vector<std::string> values, const cli::Parameter& flag,
                                     const char* reason) {
  return [values = std::move(values), name = flag.name, store = flag.store, reason](Words words) {
    if (std::ranges::count(values, words[0]) == 0) {
      throw UnsupportedError(fmt::format("{} {}: {}", name, words[0], reason));
    }
    store(words);
  };
}

/// Deep pivots make the kernels faster, and many blocks a rank make the shares more equal.
std::int64_t default_block(std::int64_t vertices, int owners) {
  std::int64_t block = 512;
  while (block > smallest_block && vertices / owners / block < block / 32) block /= 2;
  return block;
}

int squarest_rows(int ranks) {
  int rows = 1;
  for (int divisor = 1; divisor * divisor <= ranks; ++divisor) {
    if (ranks % divisor == 0) rows = divisor;
  }
  return rows;
}

/// A hash of values that have no padding.
class Fingerprint {
 public:
  template <typename Value>
  void add_all(const std::vector<Value>& values) {
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                                 values.size() * sizeof(Value));
    hash_ = hash_ * 31 + std::hash<std::string_view>()(bytes);
  }
  template <typename... Numbers>
  void add(Numbers... numbers) {
    add_all(std::vector{static_cast<double>(numbers)...});
  }
  [[nodiscard]] std::size_t value() const { return hash_; }

 private:
  std::size_t hash_ = 0;
};

/// Of a matrix, only the range of its weights and some rows: another pass over it would be slow.
std::size_t fingerprint_of(const detail::GraphData& graph) {
  constexpr std::int64_t sampled_rows = 64;
  Fingerprint print;
  print.add(graph.vertex_count, graph.edge_count, graph.directed, graph.weights.lowest + 0.0,
            graph.weights.highest + 0.0, graph.weights.finest, graph.weights.whole,
            graph.weights.places, graph.weights.float32);
  print.add_all(graph.arcs);
  print.add_all(graph.terminals);
  std::vector<double> row(graph.matrix ? graph.vertex_count : 0);
  for (std::int64_t i = 0; i < std::ssize(row);
       i += detail::ceil_div(std::ssize(row), sampled_rows)) {
    graph.matrix->read_row(i, row);
    print.add_all(row);
  }
  return print.value();
}

}  // namespace

std::vector<cli::Parameter> parameters_of(Request& request) {
  constexpr std::array taken{"--through-zones", "--no-through", "--max-distance", "--precision",
                             "--memory"};
  const std::vector<cli::Parameter> reading = cli::reading_flags(request.apsp.reading);
  std::vector<cli::Parameter> parameters = cli::apsp_parameters(request.apsp);
  for (cli::Parameter& parameter : parameters) {
    const std::string& name = parameter.name;
    if (name == "GRAPH") {
      parameter.help = "A file that every rank can read; by default a built-in sample";
    } else if (name == "--output") {
      parameter.help =
          "Write the distances in a folder that all ranks share: .npy, or .bin for int32";
    } else if (name == "--output-format") {
      parameter.value_names = {"npy|bin"};
      parameter.store = only_with({"npy", "bin"}, parameter, "runnel-mpi writes only npy and bin");
    } else if (name == "--method") {
      parameter.help = "dense shares out the matrix, and the others share out the sources";
    } else if (std::ranges::count(taken, name) == 0 &&
               std::ranges::count(reading, name, &cli::Parameter::name) == 0) {
      parameter.help.clear();
      parameter.store = [name](Words) {
        throw UnsupportedError(fmt::format(
            "runnel-mpi solves the whole matrix, and has no {}; 'runnel apsp' has", name));
      };
    }
  }
  return cli::joined({parameters, {grid_flag(request), block_flag(request)}});
}

void check_request(const Request& request, int ranks) {
  const cli::ApspRequest& apsp = request.apsp;
  cli::check_flags(apsp, {});
  const std::int64_t places = std::int64_t{request.grid[0]} * request.grid[1];
  if (places != 0 && places != ranks) {
    throw InputError(fmt::format("--grid {}x{} is for {} ranks, and this job has {}",
                                 request.grid[0], request.grid[1], places, ranks));
  }
  if (request.lays_out_matrix() && apsp.method != Method::automatic &&
      apsp.method != Method::dense) {
    throw InputError("--grid and --block lay out the matrix, which only the dense method holds");
  }
  std::error_code missing;  // The reader has the words for that.
  if (apsp.graph_path == "-" || apsp.graph_path == "/dev/stdin" ||
      apsp.graph_path.starts_with("/dev/fd/") ||
      std::filesystem::is_other(apsp.graph_path, missing)) {
    throw UnsupportedError(apsp.input_name() +
                           ": every rank reads the graph, so it must be a file and not a pipe");
  }
  if (apsp.output_path.empty()) return;
  const std::vector<std::filesystem::path> inputs{apsp.graph_path};
  const auto destination = locate_destination(apsp.output_path, inputs);
  if (destination.is_stream) {
    throw UnsupportedError(
        destination.name +
        ": every rank writes the output, so it must be a file and not a pipe or a device");
  }
}

std::optional<MatrixFormat> output_format(const cli::ApspRequest& request, const GraphFile& input) {
  if (request.output_path.empty()) return std::nullopt;
  const MatrixFormat format = cli::distance_format(request, input.record.format);
  if (format == MatrixFormat::int32 && !input.graph.data().weights.whole) {
    throw UnsupportedError(
        request.output_path + ": raw int32 holds whole numbers, and the weights have fractions",
        {{"output-format", "npy"}});
  }
  if (format == MatrixFormat::npy || format == MatrixFormat::int32) return format;
  throw UnsupportedError(
      request.output_path + ": runnel-mpi writes only .npy, and int32 as .bin or .out",
      {{"output-format", "npy"}, {"output-format", "bin"}});
}

void check_ranks_agree(Cluster& cluster, const Request& request, std::optional<MatrixFormat> format,
                       const Graph& graph, bool shares_sources) {
  Fingerprint flags;
  flags.add(request.grid[0], request.block, request.apsp.precision, request.apsp.method,
            shares_sources, request.apsp.max_distance.value_or(detail::apsp::infinity),
            format.value_or(MatrixFormat::automatic));
  flags.add_all(std::vector(request.apsp.output_path.begin(), request.apsp.output_path.end()));
  const std::array own{fingerprint_of(graph.data()), flags.value()};
  const auto first = cluster.gather(cluster.world(), own).front();
  if (own[0] != first[0]) {
    throw InputError(request.apsp.input_name() + " is not the graph that rank 0 has read");
  }
  if (own[1] != first[1]) {
    throw InputError(
        "-o, --method, --precision, --max-distance, --grid and --block must be the same as rank "
        "0's");
  }
  cluster.barrier();
}

bool shares_sources(const Request& request, const cli::CommonOptions& common, const Graph& graph) {
  if (request.apsp.method != Method::automatic) return request.apsp.method != Method::dense;
  // Relaxing the arcs about eight times, at a tenth of the speed of tiles, beats them from here on.
  constexpr std::int64_t entries_an_arc = 256;
  const std::int64_t n = graph.vertex_count();
  return !request.lays_out_matrix() && common.variant.empty() &&
         common.context.backend != Backend::gl_fragment &&
         graph.data().weights.count < n * n / entries_an_arc;
}

Layout lay_out(Cluster& cluster, const Request& request, std::int64_t vertices) {
  const Team& world = cluster.world();
  const int rows = request.grid[0] > 0 ? request.grid[0] : squarest_rows(world.size);
  const int columns = world.size / rows;
  const std::int64_t block =
      request.block > 0 ? request.block : default_block(vertices, std::max(rows, columns));
  const int row = world.rank / columns;
  const int column = world.rank % columns;
  return {.rows = {vertices, block, rows, row},
          .columns = {vertices, block, columns, column},
          .across = cluster.split(row),
          .down = cluster.split(column)};
}

}  // namespace runnel::mpi
