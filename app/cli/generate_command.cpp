// `runnel generate`: seeded inputs for the other commands.
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <memory>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/report.hpp"
#include "common/wording.hpp"
#include "generate/generate.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

/// What the flags ask for. Each kind of input takes some of it.
struct Recipe {
  std::string output_path;
  std::int64_t size = detail::GraphRecipe().vertices;
  std::int64_t degree = detail::GraphRecipe().edges_per_vertex;
  std::int64_t columns = 0;  ///< 0 is the kind's own default.
  detail::WeightRange weights;
  bool undirected = false;
  bool bytes = false;
  GraphFormat format = GraphFormat::automatic;
  std::uint64_t seed = 1;
};

/// What was written, for people and for scripts.
struct Written {
  std::string text;
  Json::Members members;
};

template <detail::GraphKind Kind>
Written generate_graph(const Recipe& recipe, int threads, const Monitor& monitor) {
  const Graph graph = detail::write_random_graph(
      recipe.output_path, Kind,
      {recipe.size, recipe.degree, recipe.weights, !recipe.undirected, recipe.seed},
      {recipe.format, threads, monitor});
  return {
      fmt::format("{}, {}", graph_size_text(graph), graph.directed() ? "directed" : "undirected"),
      {{"vertices", graph.vertex_count()},
       {"edges", graph.edge_count()},
       {"directed", graph.directed()}}};
}

Written written_array(const std::vector<std::int64_t>& shape) {
  return {fmt::format("{} numbers", fmt::join(shape, " x ")),
          {{"shape", Json::array({shape.begin(), shape.end()})}}};
}

Written generate_matrix(const Recipe& recipe, int threads, const Monitor& monitor) {
  const std::int64_t columns = recipe.columns > 0 ? recipe.columns : recipe.size;
  detail::write_random_matrix(recipe.output_path, recipe.size, columns, recipe.weights, recipe.seed,
                              {.threads = threads, .monitor = monitor});
  return written_array({recipe.size, columns});
}

Written generate_descriptors(const Recipe& recipe, int /*threads*/, const Monitor& monitor) {
  detail::DescriptorRecipe wanted{.count = recipe.size, .bytes = recipe.bytes, .seed = recipe.seed};
  if (recipe.columns > 0) wanted.dimension = recipe.columns;
  detail::write_descriptors(recipe.output_path, wanted, monitor);
  return written_array({wanted.count, wanted.dimension});
}

Written generate_mat4(const Recipe& recipe, int /*threads*/, const Monitor& monitor) {
  detail::write_mat4_stream(recipe.output_path, recipe.size, recipe.seed, monitor);
  return written_array({recipe.size, 4, 4});
}

struct Kind {
  std::string name;
  Written (*generate)(const Recipe&, int threads, const Monitor&) = nullptr;
  std::vector<std::string> flags;  ///< Those that it takes besides --size and --seed.
};

Choices<Kind> kinds() {
  const std::vector<std::string> graph_flags = {"--min-weight", "--max-weight", "--fractional",
                                                "--undirected", "--format"};
  std::vector<std::string> with_degree = graph_flags;
  with_degree.emplace_back("--degree");

  Choices<Kind> choices;
  for (const Kind& kind : std::vector<Kind>{
           {"random", generate_graph<detail::GraphKind::random>, with_degree},
           {"complete", generate_graph<detail::GraphKind::complete>, graph_flags},
           {"grid", generate_graph<detail::GraphKind::grid>, graph_flags},
           {"road", generate_graph<detail::GraphKind::road>, graph_flags},
           {"scale-free", generate_graph<detail::GraphKind::scale_free>, with_degree},
           {"matrix",
            generate_matrix,
            {"--columns", "--min-weight", "--max-weight", "--fractional"}},
           {"descriptors", generate_descriptors, {"--columns", "--bytes"}},
           {"mat4", generate_mat4, {}},
       }) {
    choices.emplace_back(kind.name, kind);
  }
  return choices;
}

struct GenerateRequest {
  Kind kind;
  Recipe recipe;
};

/// Makes each flag refuse a kind that would ignore it. KIND comes first, so it is known by then.
std::vector<Parameter> only_where_they_apply(std::vector<Parameter> flags, const Kind& kind) {
  for (Parameter& flag : flags) {
    flag.store = [name = flag.name, store = flag.store, &kind](std::span<const std::string> words) {
      if (std::ranges::count(kind.flags, name) == 0) {
        throw InputError(fmt::format("{} does not apply to 'generate {}'", name, kind.name));
      }
      store(words);
    };
  }
  return flags;
}

ExitCode run_generate(const GenerateRequest& request, const CommonOptions& common,
                      Console& console) {
  const std::string& path = request.recipe.output_path;
  check_stdout_is_free(path, common);
  const Written written =
      request.kind.generate(request.recipe, common.context.threads, console.monitor());
  return conclude(written.members, summary_line("Wrote", path + ": " + written.text), {path},
                  common, console);
}

}  // namespace

Command generate_command() {
  const auto request = std::make_shared<GenerateRequest>();
  Recipe& recipe = request->recipe;
  const std::vector<Parameter> of_every_kind = {
      required(choice("KIND", "One of five kinds of graph, or of three kinds of array",
                      request->kind, kinds())),
      required(output_flag("A graph: .csv, .gr, .mtx, .bin, .u8 or .npy; an array: .npy",
                           recipe.output_path)),
      integer_flag("--size", "Vertices, or rows of an array; by default 1000", recipe.size),
      integer_flag("--seed", "One seed always gives the same file; by default 1", recipe.seed, 0,
                   std::numeric_limits<std::int64_t>::max()),
  };
  const std::vector<Parameter> of_some_kinds = {
      integer_flag("--degree", "Edges a vertex, in random and scale-free; by default 8",
                   recipe.degree),
      integer_flag("--columns", "Of a matrix (by default square) or descriptors (128)",
                   recipe.columns, 1),
      number_flag("--min-weight", "X", "The least weight or entry; by default 1",
                  recipe.weights.min),
      number_flag("--max-weight", "X", "The greatest; by default 1000", recipe.weights.max),
      switch_flag("--fractional", "Draw fractions, not whole numbers", recipe.weights.fractional),
      switch_flag("--undirected", "Make an undirected graph", recipe.undirected),
      switch_flag("--bytes", "Make descriptors of uint8, not float32", recipe.bytes),
      choice("--format", "A graph's format; by default told from OUT's extension", recipe.format,
             named({GraphFormat::edges, GraphFormat::edges_bin, GraphFormat::dense_u8,
                    GraphFormat::mtx, GraphFormat::dimacs, GraphFormat::matrix})),
  };
  return {
      .name = "generate",
      .summary = "Make a random graph or array from a seed",
      .parameters = joined({of_every_kind, only_where_they_apply(of_some_kinds, request->kind)}),
      .examples = {{"generate road --size 5000 -o roads.gr", "A road-like network to try apsp on"},
                   {"generate random --size 16384 --degree 16 -o graph.bin",
                    "A large graph in the fastest format to read"},
                   {"generate matrix --size 300 --columns 200 --seed 7 -o a.npy",
                    "An operand for minplus"}},
      .run = run_with(request, run_generate),
  };
}

}  // namespace runnel::cli
