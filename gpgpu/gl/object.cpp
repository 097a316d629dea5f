#include "gl/object.hpp"

#include <fmt/core.h>

#include "runnel/error.hpp"

namespace runnel::detail::gl {

void check(const Api& gl, const char* action) {
  const GLenum error = gl.GetError();
  if (error == GL_NO_ERROR) return;
  if (error == GL_OUT_OF_MEMORY) {
    throw MemoryError(fmt::format("OpenGL could not {}: out of memory", action));
  }
  throw DeviceError(fmt::format("OpenGL could not {}: error {:#x}", action, error));
}

}  // namespace runnel::detail::gl
