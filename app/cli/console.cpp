#include "cli/console.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "io/bytes/text.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

bool stderr_can_redraw() {
  const char* const terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

bool put_safely(std::string_view text, std::FILE* stream) {
  return std::fputs(detail::io::escape_controls(text, "\t\n").c_str(), stream) >= 0;
}

}  // namespace

Console::Console(std::stop_token stop, bool quiet)
    : stop_(std::move(stop)), shows_progress_(!quiet && stderr_can_redraw()) {}

Monitor Console::monitor() {
  Monitor monitor{.stop = stop_};
  if (shows_progress_) {
    monitor.on_progress = [this](std::string_view stage, double fraction) {
      bar_.update(stage, fraction);
    };
  }
  return monitor;
}

void Console::print(std::string_view text) {
  bar_.erase();
  if (!put_safely(text, stdout) || std::fflush(stdout) != 0) {
    throw OutputError("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void Console::remark(std::string_view text) {
  bar_.erase();
  put_safely(text, stderr);
}

}  // namespace runnel::cli
