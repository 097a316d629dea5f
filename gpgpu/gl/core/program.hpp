#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>

#include "gl/core/context.hpp"
#include "gl/core/shader_source.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::gl {

/// The vertex shader of every fragment pass: it covers the viewport.
[[nodiscard]] ShaderSource cover_shader();

class ShaderRefused : public DeviceError {
 public:
  ShaderRefused(std::string_view file, std::string log)
      : DeviceError("the driver refused the shader " + std::string(file) + ": " + log),
        log_(std::move(log)) {}

  [[nodiscard]] const std::string& log() const { return log_; }

 private:
  std::string log_;
};

class Program {
 public:
  /// Links a compute shader alone, or a fragment shader behind cover_shader(). Throws
  /// ShaderRefused.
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
  [[nodiscard]] GLint location_of(const char* uniform) const;

  const Api& gl_;
  GLuint name_;
  /// Asking the driver waits for its own thread, which costs more than a launch.
  mutable std::map<std::string, GLint, std::less<>> locations_;
};

}  // namespace runnel::detail::gl
