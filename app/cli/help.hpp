#pragma once

#include <span>
#include <string>

#include "command.hpp"

namespace runnel::cli {

[[nodiscard]] std::string program_help(std::span<const Command> commands,
                                       std::span<const Parameter> common);
[[nodiscard]] std::string command_help(const Command& command, std::span<const Parameter> common);

}  // namespace runnel::cli
