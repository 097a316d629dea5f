// The table of commands, and the flags that they all take.
#include "cli/command.hpp"
#include "cli/gui_command.hpp"

namespace runnel::cli {
namespace {

/// Far above any core count, and low enough that starting them all does no harm.
constexpr int most_threads = 4096;

}  // namespace

Program runnel_program(CommonOptions& options) {
  return {
      .name = "runnel",
      .summary =
          "Runnel runs exact all-pairs shortest paths, 4x4 products and your own stream kernels\n"
          "on a GPU or a CPU.",
      .commands = {apsp_command(), minplus_command(), match_command(), mat4_command(),
                   kernel_command(), generate_command(), devices_command(), verify_command(),
                   bench_command(), gui_command(std::make_shared<GuiRequest>())},
      .common = common_parameters(options),
  };
}

Choices<Backend> backend_choices() {
  return named({Backend::cuda, Backend::gl_compute, Backend::gl_fragment, Backend::cpu});
}

std::vector<Parameter> common_parameters(CommonOptions& options) {
  Choices<Backend> backends = backend_choices();
  backends.emplace(backends.begin(), to_string(Backend::automatic), Backend::automatic);
  return {
      choice("--backend", "Where to run; auto takes the fastest that can do the job",
             options.context.backend, backends),
      integer_flag("--device", "Which of the back end's devices, from 0", options.context.device),
      text_flag("--variant", "NAME", "A kernel other than the tuned one; see 'runnel devices'",
                options.variant),
      integer_flag("--threads", "Host threads; by default one for each core",
                   options.context.threads, 0, most_threads),
      switch_flag("--json", "Print one JSON object on stdout, and nothing else there",
                  options.json),
      switch_flag("--quiet", "Print no summary and no progress bar", options.quiet),
  };
}

}  // namespace runnel::cli
