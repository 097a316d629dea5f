// `runnel-mpi`: parse, join the other ranks, run, and have any failure end the whole job.
#include <csignal>
#include <cstdlib>
#include <exception>
#include <optional>
#include <thread>

#include "cli/parser.hpp"
#include "mpi/command.hpp"
#include "mpi/node_share.hpp"
#include "runnel/output.hpp"

namespace runnel::mpi {
namespace {

/// mpirun stops a job with SIGTERM, after Ctrl-C or the death of a rank. A rank then removes any
/// unfinished output and ends without a word, since the cause has been given once already.
void end_quietly_on_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int received = SIGTERM;
    sigwait(&signals, &received);
    discard_unfinished_outputs();
    std::signal(received, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(received);
  }).detach();
}

/// As far as can be told before MPI starts. Empty if no launcher started this process.
std::optional<int> launched_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (const char* const rank = std::getenv(name)) return std::atoi(rank);
  }
  return std::nullopt;
}

std::vector<cli::Parameter> common_flags(cli::CommonOptions& options) {
  std::vector<cli::Parameter> flags = cli::common_parameters(options);
  for (cli::Parameter& flag : flags) {
    if (flag.name == "--device") flag.help += "; by default a node's ranks take its GPUs in turn";
    if (flag.name == "--threads")
      flag.help = "Host threads a rank; by default its share of the cores";
  }
  return flags;
}

void run(std::span<const char* const> arguments, std::optional<Cluster>& cluster) {
  cli::CommonOptions options{.context = {.device = -1}};
  const cli::Program program{
      .name = "runnel-mpi",
      .launcher = "mpirun -n 4 ",
      .summary = "Runnel's exact all-pairs shortest paths, over the GPUs or the CPUs of a cluster.",
      .commands = {apsp_command(cluster)},
      .common = common_flags(options)};
  const cli::Invocation invocation = cli::parse(arguments, program);
  cli::Console console({}, options.quiet);
  if (invocation.action != cli::Action::run) {
    if (launched_rank().value_or(0) == 0) console.print(cli::asked_text(program, invocation));
    return;
  }
  cluster.emplace();
  invocation.command->run(options, console);
  cluster->finish();
}

int fail(const common::Failure& failure, std::optional<Cluster>& cluster) {
  // Even bad usage goes through the cluster, or every rank would report it.
  try {
    if (!cluster && launched_rank() && failure.code == common::ExitCode::bad_request)
      cluster.emplace();
  } catch (const std::exception&) {
    return common::report(failure);
  }
  if (cluster) cluster->fail(failure);
  return common::report(failure);
}

}  // namespace
}  // namespace runnel::mpi

int main(int argument_count, char** arguments) {
  namespace mpi = runnel::mpi;
  // Without their signals, a closed pipe and a file size limit are failed writes like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  mpi::leave_default_core();

  std::optional<mpi::Cluster> cluster;
  try {
    mpi::end_quietly_on_signals();
    mpi::run({arguments, static_cast<std::size_t>(argument_count)}, cluster);
    return 0;
  } catch (const std::exception& exception) {
    return mpi::fail(runnel::common::explain(exception), cluster);
  }
}
