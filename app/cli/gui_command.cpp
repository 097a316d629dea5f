// `runnel gui`: checks the flags, and becomes the program `runnel-gui`. That is a program apart so
// that the command line starts on a machine with no X11 or GLFW.
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "command.hpp"
#include "help.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

struct GuiRequest {
  std::vector<std::string> files;
  /// The app's own flags, each followed by its value. The app checks them.
  std::vector<std::string> flags;
  bool takes_screenshot = false;
};

bool has_display() {
  const auto is_set = [](const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr && *value != '\0';
  };
  return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
}

/// A plain `runnel` passes on nothing, and so the app knows that it was not asked for by name.
std::vector<std::string> words_for_app(const GuiRequest& request, const CommonOptions& common) {
  if (common.no_arguments) return {};
  std::vector<std::string> words{"--backend", std::string(to_string(common.context.backend)),
                                 "--device",  std::to_string(common.context.device),
                                 "--threads", std::to_string(common.context.threads),
                                 "--variant", common.variant};
  words.insert(words.end(), request.flags.begin(), request.flags.end());
  words.emplace_back("--");
  words.insert(words.end(), request.files.begin(), request.files.end());
  return words;
}

[[noreturn]] void become_app(std::vector<std::string> words) {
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
  if (request.takes_screenshot || has_display()) become_app(words_for_app(request, common));

  console.remark("runnel: there is no display for the desktop app, so here is the help\n");
  CommonOptions unused;
  console.print(asked_text(runnel_program(unused), {Action::show_help}));
  return common.no_arguments ? ExitCode::done : ExitCode::no_resource;
}

}  // namespace

Command gui_command() {
  const auto request = std::make_shared<GuiRequest>();
  const auto passed_on = [&target = *request](const std::string& name, std::string value_name,
                                              std::string help) {
    const auto store = [&target, name](std::span<const std::string> words) {
      target.flags.insert(target.flags.end(), {name, words.front()});
      target.takes_screenshot |= name == "--screenshot";
    };
    return Parameter{.name = name,
                     .value_names = {std::move(value_name)},
                     .help = std::move(help),
                     .store = store};
  };
  return {
      .name = "gui",
      .summary = "Open the desktop app, as plain 'runnel' does",
      .parameters = {list_operand("FILE", "A graph and its coordinates, benchmark runs or a kernel",
                                  request->files),
                     passed_on("--view", "NAME", "The tab to start on, such as timing"),
                     passed_on("--screenshot", "OUT.png",
                               "Write a picture of the view and exit; needs no display"),
                     passed_on("--size", "WxH", "The size of the window or picture, in pixels"),
                     passed_on("--scale", "F", "The size of text and controls, from 0.5 to 4")},
      .examples = {{"gui roads.gr", "Explore a graph's distances"},
                   {"gui before.json after.json", "Overlay two benchmark runs"},
                   {"gui --view playback --screenshot rounds.png --size 1920x1080",
                    "Take a picture of a view"}},
      .run = run_with(request, run_gui)};
}

}  // namespace runnel::cli
