#pragma once

#include <string>

#include "cli/parser.hpp"

namespace runnel::cli {

/// The help or the version, whichever was asked for.
[[nodiscard]] std::string asked_text(const Program& program, const Invocation& invocation);

}  // namespace runnel::cli
