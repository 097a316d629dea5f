#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "gl/context.hpp"
#include "gl/shader_source.hpp"

namespace runnel::detail::gl {

/// The vertex shader of every fragment pass: it covers the viewport.
[[nodiscard]] ShaderSource cover_shader();

class Program {
 public:
  /// Links a compute shader alone, or a fragment shader behind cover_shader(). Throws DeviceError
  /// with the driver's log.
  Program(const Api& gl, const ShaderSource& source);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  void use() const;

  /// Sets an int, ivec2, ivec3 or ivec4 uniform of the program in use.
  void set(const char* name, std::initializer_list<std::int64_t> components) const;
  /// Sets an array of ivec4.
  void set_ivec4_array(const char* name, std::span<const GLint> components) const;

 private:
  void attach(const ShaderSource& source) const;

  const Api& gl_;
  GLuint name_;
};

}  // namespace runnel::detail::gl
