#pragma once

#include <stop_token>
#include <string_view>

#include "cli/progress_bar.hpp"
#include "runnel/monitor.hpp"

namespace runnel::cli {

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

 private:
  std::stop_token stop_;
  bool shows_progress_;
  ProgressBar bar_;
};

}  // namespace runnel::cli
