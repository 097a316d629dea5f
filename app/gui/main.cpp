// `runnel-gui`, the desktop app. `runnel` starts it, and its errors read as the command line's.
#include <csignal>

#include "cli/command.hpp"
#include "cli/parser.hpp"
#include "common/failure.hpp"
#include "gui/shell/launch.hpp"
#include "runnel/host.hpp"

namespace runnel::gui {
namespace {

Launch launch_of(const cli::GuiRequest& request, const cli::CommonOptions& options,
                 std::span<const ViewEntry> views) {
  Launch launch{.files = {request.files.begin(), request.files.end()},
                .scale = request.scale,
                .choice = {options.context.backend, options.context.device, options.variant},
                .threads = options.context.threads};
  if (!request.view.empty()) launch.view = named_view(views, request.view);
  if (!request.screenshot.empty()) launch.screenshot = request.screenshot;
  if (request.size[0] > 0) launch.size = {request.size[0], request.size[1]};
  return launch;
}

int run(std::span<const char* const> words, const std::stop_token& stop) {
  cli::CommonOptions options{.words = words};
  const auto request = std::make_shared<cli::GuiRequest>();
  const cli::Program program{.name = "runnel",
                             .commands = {cli::gui_command(request)},
                             .common = cli::common_parameters(options)};
  std::vector<const char*> arguments{"runnel", "gui"};
  arguments.insert(arguments.end(), words.begin(), words.end());
  const cli::Invocation invocation = cli::parse(arguments, program);
  cli::Console console(stop, options.quiet);
  if (invocation.action != cli::Action::run) {
    console.print(cli::asked_text(program, invocation));
    return 0;
  }

  // In the order of their tabs.
  const std::vector views{distances_view(), playback_view(), difference_view(),
                          timing_view(),    kernels_view(),  matching_view()};
  const Launch launch = launch_of(*request, options, views);
  set_default_thread_count(launch.threads);
  if (launch.screenshot) {
    const std::optional<common::Failure> failure = take_screenshot(launch, views, stop);
    return failure ? common::report(*failure) : 0;
  }
  try {
    run_window(launch, views, stop);
    return 0;
  } catch (const NoDisplay& error) {
    return static_cast<int>(cli::do_without_display(error.what(), options, console));
  }
}

}  // namespace
}  // namespace runnel::gui

int main(int argument_count, char** arguments) {
  namespace common = runnel::common;
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return runnel::gui::run({arguments + 1, arguments + argument_count},
                            common::watch_for_interrupts());
  } catch (const std::exception& exception) {
    return common::report(common::explain(exception));
  }
}
