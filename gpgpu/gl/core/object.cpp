#include "gl/core/object.hpp"

#include <fmt/core.h>

#include "core/host_memory.hpp"
#include "core/process_limits.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::gl {

void check(const Api& gl, const char* action) {
  constexpr GLenum context_lost = 0x507;  // From OpenGL 4.5.
  const GLenum error = gl.GetError();
  if (error == context_lost) gl.was_reset = true;
  if (gl.was_reset) {
    throw DeviceError(fmt::format(
        "OpenGL could not {}: the driver reset the GPU, and its work was lost", action));
  }
  if (error == GL_NO_ERROR) return;
  if (error == GL_OUT_OF_MEMORY) {
    throw MemoryError(fmt::format("OpenGL could not {}: out of memory", action));
  }
  throw DeviceError(fmt::format("OpenGL could not {}: error {:#x}", action, error));
}

void check_finished(const Api& gl, const char* action) {
  if (gl.ARB_robustness != 0 && gl.GetGraphicsResetStatusARB() != GL_NO_ERROR) gl.was_reset = true;
  check(gl, action);
}

void require_driver_headroom(std::int64_t bytes) {
  require_memory("the OpenGL driver", "under the process's limit (ulimit)",
                 static_cast<double>(bytes + driver_headroom), address_space_room());
}

}  // namespace runnel::detail::gl
