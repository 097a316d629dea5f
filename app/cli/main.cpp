// The `runnel` command line: parse, run one command, and turn whatever it throws into an exit code.
#include <array>
#include <csignal>
#include <exception>

#include "cli/command.hpp"
#include "cli/parser.hpp"
#include "common/failure.hpp"
#include "runnel/error.hpp"
#include "runnel/host.hpp"

namespace runnel::cli {
namespace {

ExitCode run(std::span<const char* const> arguments, const std::stop_token& stop) {
  CommonOptions options;
  const Program program = runnel_program(options);
  const std::array<const char*, 2> open_the_app{"runnel", "gui"};
  if (arguments.size() > 1) options.words = arguments.subspan(1);
  if (options.words.empty()) arguments = open_the_app;
  const Invocation invocation = parse(arguments, program);

  set_default_thread_count(options.context.threads);
  Console console(stop, options.quiet);
  if (invocation.action == Action::run) return invocation.command->run(options, console);
  console.print(asked_text(program, invocation));
  return ExitCode::done;
}

}  // namespace
}  // namespace runnel::cli

int main(int argument_count, char** arguments) {
  namespace cli = runnel::cli;
  namespace common = runnel::common;
  // Without their signals, a closed pipe and a file size limit are failed writes like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  std::stop_token stop;
  try {
    stop = common::watch_for_interrupts();
    return static_cast<int>(cli::run({arguments, static_cast<std::size_t>(argument_count)}, stop));
  } catch (const std::exception& exception) {
    // Ctrl-C also ends the rest of a pipeline, and the errors that follow from that are no news.
    if (stop.stop_requested()) return common::report(common::explain(runnel::Cancelled()));
    return common::report(common::explain(exception));
  }
}
