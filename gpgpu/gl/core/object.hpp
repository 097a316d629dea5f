// Move-only handles to GL objects, and the error checks.
#pragma once

#include <cstdint>
#include <utility>

#include "gl/core/context.hpp"

namespace runnel::detail::gl {

/// Throws if any GL call has failed since the last check: GL keeps an error until it is asked for
/// it. `action` completes the words "OpenGL could not".
void check(const Api& gl, const char* action);
/// The same after a wait for the GPU, whose work is not to be trusted if the driver has reset it.
void check_finished(const Api& gl, const char* action);

/// The address space that a driver may want in any call, as when llvmpipe compiles a shader late.
inline constexpr std::int64_t driver_headroom = 64 << 20;
/// Throws MemoryError unless that much is left beyond `bytes`, since a driver crashes without it.
void require_driver_headroom(std::int64_t bytes = 0);

/// Owns one of the objects that GL makes and deletes by arrays of names.
template <auto Generate, auto Delete>
class Object {
 public:
  explicit Object(const Api& gl) : gl_(&gl) { (gl.*Generate)(1, &name_); }
  Object(Object&& other) noexcept : gl_(other.gl_), name_(std::exchange(other.name_, 0)) {}
  Object& operator=(Object&& other) noexcept {
    std::swap(gl_, other.gl_);
    std::swap(name_, other.name_);
    return *this;
  }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object() {
    if (name_ != 0) (gl_->*Delete)(1, &name_);
  }

  [[nodiscard]] GLuint name() const { return name_; }

 private:
  const Api* gl_;
  GLuint name_ = 0;
};

using BufferObject = Object<&Api::GenBuffers, &Api::DeleteBuffers>;
using Framebuffer = Object<&Api::GenFramebuffers, &Api::DeleteFramebuffers>;
using Query = Object<&Api::GenQueries, &Api::DeleteQueries>;
using Texture = Object<&Api::GenTextures, &Api::DeleteTextures>;
using VertexArray = Object<&Api::GenVertexArrays, &Api::DeleteVertexArrays>;

}  // namespace runnel::detail::gl
