// What the stream programs of the two GL back ends share.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "gl/core/device.hpp"
#include "gl/core/program.hpp"
#include "stream/stream_kernels.hpp"

namespace runnel::detail::gl {

/// llvmpipe silently ends a shader's loops once they have made 65,535 iterations between them. So
/// on a software renderer, a user's kernel with loops is followed by one more, whose ending early
/// gives that away.
[[nodiscard]] bool watches_loops(const GlDevice& device, const stream::Pass& pass);
[[noreturn]] void throw_loops_cut_short(const GlDevice& device);

[[nodiscard]] stream::FlowLimits flow_limits(const GlDevice& device);

/// Builds a pass from the back end's `accessors` for its bindings, and a `main` under shaders/.
[[nodiscard]] std::unique_ptr<Program> build_pass(const GlDevice& device, Stage stage,
                                                  const stream::Pass& pass,
                                                  const std::string& accessors,
                                                  std::string_view main_file);

/// Uses the program, and sets its rn_data.
void begin_launch(const Program& program, const stream::Launch& launch);

}  // namespace runnel::detail::gl
