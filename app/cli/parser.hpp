// From the words of a command line to a command, or to the help.
#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"

namespace runnel::cli {

enum class Action { run, show_help, show_version };

struct Invocation {
  Action action = Action::show_help;
  const Command* command = nullptr;  ///< Null when none was named; never for Action::run.
};

/// Finds the command that `arguments` name, and stores their values through its parameters and the
/// common ones. The first argument is the program's name. Throws InputError for bad usage.
[[nodiscard]] Invocation parse(std::span<const char* const> arguments, const Program& program);

/// The help or the version, whichever was asked for.
[[nodiscard]] std::string asked_text(const Program& program, const Invocation& invocation);

}  // namespace runnel::cli
