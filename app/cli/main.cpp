// The `runnel` command line: parse, run one command, and turn whatever it throws into an exit code.
#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <exception>
#include <optional>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/parser.hpp"
#include "common/failure.hpp"
#include "runnel/error.hpp"
#include "runnel/host.hpp"

namespace runnel::cli {
namespace {

ExitCode run(std::span<const char* const> arguments, const std::stop_token& stop,
             std::optional<Console>& opened) {
  CommonOptions options;
  const Program program = runnel_program(options);
  const std::array<const char*, 2> open_the_app{"runnel", "gui"};
  if (arguments.size() > 1) options.words = arguments.subspan(1);
  if (options.words.empty()) arguments = open_the_app;
  const Invocation invocation = parse(arguments, program);

  set_default_thread_count(options.context.threads);
  Console& console = opened.emplace(stop, options.quiet);
  if (invocation.action == Action::run) return invocation.command->run(options, console);
  console.print(asked_text(program, invocation));
  return ExitCode::done;
}

/// The words are searched, since the failure may be that they could not be parsed.
void print_as_json(const common::Failure& failure, std::span<const char* const> arguments) {
  if (std::ranges::find(arguments, std::string_view("--json")) == arguments.end()) return;
  std::fputs(
      Json::object({{"error", failure.message}, {"exit_code", static_cast<int>(failure.code)}})
          .line()
          .c_str(),
      stdout);
}

}  // namespace
}  // namespace runnel::cli

int main(int argument_count, char** arguments) {
  namespace cli = runnel::cli;
  namespace common = runnel::common;
  // Without their signals, a closed pipe and a file size limit are failed writes like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  const std::span<const char* const> words(arguments, argument_count);
  std::stop_token stop;
  std::optional<cli::Console> console;
  try {
    stop = common::watch_for_interrupts();
    return static_cast<int>(cli::run(words, stop, console));
  } catch (const std::exception& exception) {
    // Ctrl-C also ends the rest of a pipeline, and the errors that follow from that are no news.
    const common::Failure failure =
        stop.stop_requested() ? common::explain(runnel::Cancelled()) : common::explain(exception);
    if (!console || !console->has_printed()) cli::print_as_json(failure, words);
    console.reset();  // It takes its progress bar away.
    return common::report(failure);
  }
}
