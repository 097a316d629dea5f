#include "gl/stream/kernels.hpp"

#include <fmt/core.h>

#include "runnel/error.hpp"

namespace runnel::detail::gl {

bool watches_loops(const GlDevice& device, const stream::Pass& pass) {
  return pass.has_loops && device.info().software;
}

void throw_loops_cut_short(const GlDevice& device) {
  throw UnsupportedError(fmt::format(
      "the kernel's loops did not end within the 65,535 iterations that the software renderer {} "
      "allows; look for an endless loop, or spread the work over several calls",
      device.info().name));
}

/// OpenGL has no query for it. Mesa's are LP_MAX_TGSI_NESTING and TGSI_EXEC_MAX_NESTING. NVIDIA's
/// driver 580 computes a switch of 256 returns rightly, and one of 400 wrongly.
stream::FlowLimits flow_limits(const GlDevice& device) {
  if (!device.info().software) return {256, false};
  return {device.info().name.find("softpipe") == std::string::npos ? 80 : 32, true};
}

std::unique_ptr<Program> build_pass(const GlDevice& device, Stage stage, const stream::Pass& pass,
                                    const std::string& accessors, std::string_view main_file) {
  const ShaderSource source{
      stage,
      main_file,
      {{"RN_RANK", pass.rank},
       {"RN_BINDINGS", static_cast<int>(pass.bindings.size())},
       {"RN_WATCHES_LOOPS", watches_loops(device, pass) ? 1 : 0}},
      fmt::format("uniform ivec4 rn_data[{}];\n{}{}", pass.data_quads, accessors, pass.text)};
  try {
    return std::make_unique<Program>(device.api(), source);
  } catch (const ShaderRefused& refusal) {
    throw stream::CompileFailure(refusal.log());
  }
}

void begin_launch(const Program& program, const stream::Launch& launch) {
  program.use();
  program.set_ivec4_array("rn_data", {launch.data.front().data(), 4 * launch.data.size()});
}

}  // namespace runnel::detail::gl
