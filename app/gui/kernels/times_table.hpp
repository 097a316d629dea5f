// A kernel's time on each back end, and whether their outputs agree.
#pragma once

#include <optional>

#include "common/kernel_compare.hpp"
#include "gui/widgets/backends.hpp"

namespace runnel::gui::kernels {

/// As a card that fills what is left of the window, which should be times_height().
void draw_times(const Backends& backends, const std::optional<common::Comparison>& comparison);
[[nodiscard]] float times_height();

}  // namespace runnel::gui::kernels
