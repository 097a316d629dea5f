#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "core/stopwatch.hpp"
#include "runnel/monitor.hpp"

namespace runnel::cli {

/// One line on stderr, which must be a terminal. Short work never shows it.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  /// Cheap enough to call at every step: it draws only a few times a second.
  void update(std::string_view stage, double fraction);
  void erase();

 private:
  [[nodiscard]] std::string time_left(double fraction) const;
  void draw(double fraction);

  std::string stage_;
  double first_fraction_ = 0;
  double last_fraction_ = 0;
  detail::Stopwatch since_stage_began_;
  detail::Stopwatch since_drawn_;
  bool visible_ = false;
};

/// A command's stdout and stderr. It keeps the progress bar out of the way of other text, and
/// spells out any control character but a tab or a line's end, since names and labels may hold
/// them.
class Console {
 public:
  /// The bar appears only if stderr is a terminal, and never when `quiet`.
  Console(std::stop_token stop, bool quiet);

  /// For library calls: it draws the bar and passes on Ctrl-C. The console must outlive it.
  [[nodiscard]] Monitor monitor();

  /// Writes to stdout at once. Throws OutputError if that fails.
  void print(std::string_view text);
  /// Writes to stderr.
  void remark(std::string_view text);
  [[nodiscard]] bool has_printed() const { return has_printed_; }

 private:
  std::stop_token stop_;
  bool shows_progress_;
  bool has_printed_ = false;
  ProgressBar bar_;
};

}  // namespace runnel::cli
