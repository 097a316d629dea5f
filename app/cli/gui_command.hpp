// The parts of `runnel gui` that the program `runnel-gui` shares.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace runnel::cli {

inline constexpr float least_scale = 0.5F;
inline constexpr float most_scale = 4;

/// What was not given is empty or 0.
struct GuiRequest {
  std::vector<std::string> files;
  std::string view;  ///< Only the app knows its views.
  std::string screenshot;
  std::array<int, 2> size{};
  std::optional<double> scale;
};

/// Its parameters store into `request`.
[[nodiscard]] Command gui_command(const std::shared_ptr<GuiRequest>& request);

/// Prints the help in the place of the window, which is as good an answer to a plain `runnel`.
[[nodiscard]] ExitCode do_without_display(std::string_view reason, const CommonOptions& common,
                                          Console& console);

}  // namespace runnel::cli
