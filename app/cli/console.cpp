#include "cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "common/wording.hpp"
#include "io/bytes/text.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

constexpr double seconds_before_showing = 0.25;
constexpr double seconds_between_frames = 0.1;
constexpr int bar_cells = 30;

/// Back to the start of the line, and clear it.
constexpr const char* wipe_line = "\r\x1b[K";

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool stderr_can_redraw() {
  const char* const terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

bool put_safely(std::string_view text, std::FILE* stream) {
  return std::fputs(detail::io::escape_controls(text, "\t\n").c_str(), stream) >= 0;
}

}  // namespace

void ProgressBar::update(std::string_view stage, double fraction) {
  fraction = std::clamp(fraction, 0.0, 1.0);
  // A stage that goes backwards has begun again, as when a solve moves to a wider type.
  if (stage != stage_ || fraction < last_fraction_) {
    stage_ = stage;
    first_fraction_ = fraction;
    since_stage_began_ = {};
  }
  last_fraction_ = fraction;
  if (since_drawn_.seconds() >= (visible_ ? seconds_between_frames : seconds_before_showing)) {
    draw(fraction);
  }
}

void ProgressBar::erase() {
  if (visible_) std::fputs(wipe_line, stderr);
  visible_ = false;
}

std::string ProgressBar::time_left(double fraction) const {
  const double advance = fraction - first_fraction_;
  if (advance <= 0) return "";
  const double seconds = since_stage_began_.seconds() * (1 - fraction) / advance;
  return rough_duration(seconds) + " left";
}

void ProgressBar::draw(double fraction) {
  const std::string filled(static_cast<std::size_t>(fraction * bar_cells), '#');
  const std::string figures =
      fmt::format("{:3.0f}%  {}", std::floor(100 * fraction), time_left(fraction));
  std::string line = fmt::format("{} [{:.<{}}] {}", printable(stage_), filled, bar_cells, figures);

  // A line that wraps cannot be wiped, so on a narrow terminal keep only the figures.
  const std::size_t room = terminal_columns() - 1;
  if (line.size() > room) line = fmt::format("{} {}", printable(stage_), figures).substr(0, room);

  std::fputs((wipe_line + line).c_str(), stderr);
  visible_ = true;
  since_drawn_ = {};
}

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
  has_printed_ = true;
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
