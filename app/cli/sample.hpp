#pragma once

#include <string_view>

#include "runnel/io.hpp"

namespace runnel::cli {

inline constexpr std::string_view sample_name = "the built-in sample";

/// Reads the copy of assets/ski_area.csv that is built into the program.
[[nodiscard]] GraphFile read_sample(const ReadOptions& options);

}  // namespace runnel::cli
