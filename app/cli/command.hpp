// A command is a description and a function. Each lives in its own file, and commands.cpp lists
// them.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/console.hpp"
#include "cli/parameter.hpp"
#include "common/failure.hpp"
#include "runnel/context.hpp"
#include "runnel/io.hpp"
#include "runnel/job.hpp"

namespace runnel::cli {

using common::ExitCode;

/// What the flags that all commands share have asked for.
struct CommonOptions {
  ContextOptions context;  ///< From --backend, --device and --threads.
  std::string variant;
  bool json = false;
  bool quiet = false;
  std::span<const char* const> words;  ///< All that follows the program's name.
};

struct Example {
  std::string arguments;  ///< All that follows the program's name.
  std::string purpose;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<Example> examples;
  /// Owns whatever the parameters store into. An exception becomes a message and an exit code.
  std::function<ExitCode(const CommonOptions&, Console&)> run;
};

/// An executable, as its help and its errors speak of it.
struct Program {
  std::string name;
  std::string launcher;  ///< What stands before the name in an example, with its space.
  std::string summary;
  std::vector<Command> commands;  ///< In the order that the help shows them.
  std::vector<Parameter> common;
};

/// A Command::run that keeps `request` alive and hands it to `run` once the flags have filled it
/// in.
template <typename Request>
[[nodiscard]] auto run_with(std::shared_ptr<Request> request,
                            ExitCode (*run)(const Request&, const CommonOptions&, Console&)) {
  return [request = std::move(request), run](const CommonOptions& common, Console& console) {
    return run(*request, common, console);
  };
}

[[nodiscard]] Command apsp_command();
[[nodiscard]] Command prepare_command();
[[nodiscard]] Command minplus_command();
[[nodiscard]] Command match_command();
[[nodiscard]] Command mat4_command();
[[nodiscard]] Command kernel_command();
[[nodiscard]] Command generate_command();
[[nodiscard]] Command devices_command();
[[nodiscard]] Command verify_command();
[[nodiscard]] Command bench_command();

/// `runnel` with all its commands. Its common flags store into `options`.
[[nodiscard]] Program runnel_program(CommonOptions& options);

[[nodiscard]] std::vector<Parameter> common_parameters(CommonOptions& options);

/// Every back end by name, without "auto".
[[nodiscard]] Choices<Backend> backend_choices();

// Groups of flags that set the library's options, for the commands that read graphs or compute.

[[nodiscard]] Parameter output_flag(std::string help, std::string& path);
[[nodiscard]] Parameter output_format_flag(MatrixFormat& format);

[[nodiscard]] Parameter precision_flag(Precision& precision);

[[nodiscard]] Parameter memory_flag(std::int64_t& bytes);
[[nodiscard]] ContextOptions with_memory(ContextOptions options, std::int64_t bytes);

/// How to read a table of text: its encoding, its separator, its decimal mark and where it starts.
[[nodiscard]] std::vector<Parameter> table_flags(ReadOptions& options);
/// How to read a graph file: those, its format, its columns and its direction.
[[nodiscard]] std::vector<Parameter> reading_flags(ReadOptions& options);

// The parts of `runnel gui` that the program `runnel-gui` shares.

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
