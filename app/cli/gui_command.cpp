// `runnel gui`: checks the flags, and becomes the program `runnel-gui`. That is a program apart so
// that the command line starts on a machine with no X11 or GLFW.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cli/command.hpp"
#include "cli/parser.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

bool has_display() {
  const auto is_set = [](const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr && *value != '\0';
  };
  return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
}

[[noreturn]] void become_app(const CommonOptions& common) {
  std::vector<std::string> words(common.words.begin(), common.words.end());
  // A word is left, by which the app knows that it was asked for by name.
  if (words.size() == 1) words.emplace_back("--");
  if (!words.empty()) words.erase(std::ranges::find(words, "gui"));
  const std::filesystem::path app =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("runnel-gui");
  words.insert(words.begin(), app);
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
  execv(app.c_str(), arguments.data());
  if (errno != ENOENT) {
    throw DeviceError(fmt::format("cannot start {}: {}", app.string(), std::strerror(errno)));
  }
  throw UnsupportedError(
      fmt::format("the desktop app was not built: there is no {}\n"
                  "Build with -DRUNNEL_BUILD_GUI=ON, or see 'runnel --help'.",
                  app.string()));
}

ExitCode run_gui(const GuiRequest& request, const CommonOptions& common, Console& console) {
  if (common.json) throw InputError("gui has no use for --json");
  if (!request.screenshot.empty() || has_display()) become_app(common);
  return do_without_display("neither DISPLAY nor WAYLAND_DISPLAY is set", common, console);
}

}  // namespace

ExitCode do_without_display(std::string_view reason, const CommonOptions& common,
                            Console& console) {
  console.remark(fmt::format(
      "runnel: there is no display for the desktop app ({}), so here is the help\n", reason));
  CommonOptions unused;
  console.print(asked_text(runnel_program(unused), {Action::show_help}));
  return common.words.empty() ? ExitCode::done : ExitCode::no_resource;
}

Command gui_command(const std::shared_ptr<GuiRequest>& request) {
  return {
      .name = "gui",
      .summary = "Open the desktop app, as plain 'runnel' does",
      .parameters = {list_operand("FILE", "A graph and its coordinates, benchmark runs or a kernel",
                                  request->files),
                     text_flag("--view", "NAME", "The tab to start on, such as timing",
                               request->view),
                     text_flag("--screenshot", "OUT.png",
                               "Write a picture of the view and exit; needs no display",
                               request->screenshot),
                     sides_flag("--size", "WxH", "The size of the window or picture, in pixels",
                                request->size, {640, 400}, 8192),
                     number_flag("--scale", "F", "The size of text and controls, from 0.5 to 4",
                                 request->scale, least_scale, most_scale)},
      .examples = {{"gui roads.gr", "Explore a graph's distances"},
                   {"gui before.json after.json", "Overlay two benchmark runs"},
                   {"gui --view playback --screenshot rounds.png --size 1920x1080",
                    "Take a picture of a view"}},
      .run = run_with(request, run_gui)};
}

}  // namespace runnel::cli
