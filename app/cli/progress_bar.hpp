#pragma once

#include <string>
#include <string_view>

#include "core/stopwatch.hpp"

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

}  // namespace runnel::cli
