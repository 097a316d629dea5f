// Whole commands, timed from outside as a user would: start-up, reading and writing included.
#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/engine.hpp"
#include "core/stopwatch.hpp"
#include "core/subprocess.hpp"
#include "generate/generate.hpp"
#include "io/bytes/input_file.hpp"
#include "measure/bench/bench_cases.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::measure {
namespace {

namespace fs = std::filesystem;

/// `runnel apsp` on a generated file. It must give what searching on the cpu gives, to the byte.
class WholeJob final : public Problem {
 public:
  /// `flag` takes the name of an output with this extension, or is empty.
  WholeJob(fs::path program, GraphKind kind, const GraphRecipe& recipe, const char* flag,
           const char* extension, int threads)
      : program_(std::move(program)), flag_(flag), extension_(extension), threads_(threads) {
    write_random_graph(folder_ / "graph.gr", kind, recipe, {});
    expected_ = run("expected", {"--method", "dijkstra"});
  }

  [[nodiscard]] Trial from_host(Context& context, const JobOptions& /*options*/) const override {
    return [this, options = context.engine().options()] {
      const Stopwatch watch;
      const nlohmann::json found =
          run("found", {"--backend", std::string(to_string(options.backend)), "--device",
                        std::to_string(options.device)});
      const nlohmann::json& seconds = found["seconds"];
      Outcome outcome{{.variant = found["variant"],
                       .method = found["method"],
                       .type = found["type"],
                       .seconds = {seconds["setup"], seconds["upload"], seconds["compute"],
                                   seconds["download"]}},
                      watch.seconds()};
      const auto output = [&](const char* name) {
        return io::InputFile(folder_ / (name + extension_), {});
      };
      if (found["sum"] != expected_["sum"] ||
          found["reachable_pairs"] != expected_["reachable_pairs"] ||
          (!flag_.empty() && output("found").bytes() != output("expected").bytes())) {
        outcome.fault = "its result is not that of searching on the cpu";
      }
      return outcome;
    };
  }

  [[nodiscard]] std::int64_t checked_rows() const override { return expected_["vertices"]; }

 private:
  [[nodiscard]] nlohmann::json run(const std::string& name, std::vector<std::string> words) const {
    words.insert(words.begin(), {program_, "apsp", folder_ / "graph.gr", "--json", "--threads",
                                 std::to_string(threads_)});
    if (!flag_.empty()) words.insert(words.end(), {flag_, folder_ / (name + extension_)});
    const fs::path summary = folder_ / "summary.json";
    if (run_program(words, summary) != 0)
      throw Error(fmt::format("{} apsp failed", program_.string()));
    return nlohmann::json::parse(std::ifstream(summary));
  }

  fs::path program_;
  std::string flag_;
  std::string extension_;
  int threads_;
  ScratchFolder folder_;
  nlohmann::json expected_;
};

}  // namespace

std::vector<BenchCase> whole_jobs(const fs::path& program) {
  const auto job = [&](const char* name, GraphKind kind, std::int64_t size, const char* flag,
                       const char* extension) {
    const auto pairs = [](std::int64_t n) { return Work{"pairs", 1.0 * n * n}; };
    const auto make = [=](std::int64_t n, const Sampling& sampling) {
      const GraphRecipe recipe{.vertices = n, .edges_per_vertex = 16, .seed = sampling.seed};
      return std::make_unique<WholeJob>(program, kind, recipe, flag, extension, sampling.threads);
    };
    return BenchCase{{.job = "apsp", .name = name, .work = pairs, .make = make},
                     size,
                     true,
                     {Backend::cuda, Backend::gl_compute, Backend::cpu}};
  };
  return {job("road-summary", GraphKind::road, 50'000, "", ""),
          job("road-stats", GraphKind::road, 50'000, "--vertex-stats", ".csv"),
          job("road-predecessors", GraphKind::road, 10'000, "--predecessors", ".npy"),
          job("random-file", GraphKind::random, 16'384, "-o", ".npy")};
}

}  // namespace runnel::detail::measure
