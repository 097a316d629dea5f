#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gl/core/context.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::gl {

enum class Stage { compute, vertex, fragment };

/// A file under shaders/ together with the values of its parameters.
struct ShaderSource {
  Stage stage = Stage::compute;
  std::string_view file;
  std::vector<std::pair<std::string_view, int>> defines;
  std::string preamble;  ///< Goes between the defines and the file.

  /// What the driver compiles: the version, the defines, and the file with its #includes put in.
  [[nodiscard]] std::string text() const;
};

/// A file under shaders/ with its #includes put in.
[[nodiscard]] std::string shader_text(std::string_view file);

/// The text of every file under shaders/, by name. The build generates its definition.
[[nodiscard]] const std::map<std::string_view, std::string_view>& embedded_shaders();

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
  Program(const Api& gl, const ShaderSource& source)
      : Program(gl, source.stage, source.text(), source.file) {}
  Program(const Api& gl, Stage stage, const std::string& text, std::string_view file = {});
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  [[nodiscard]] GLuint name() const { return name_; }
  void use() const;
  [[nodiscard]] GLint location_of(const char* uniform) const;

  /// Sets an int, ivec2, ivec3 or ivec4 uniform of the program in use.
  void set(const char* name, std::initializer_list<std::int64_t> components) const;
  /// Sets an array of ivec4.
  void set_ivec4_array(const char* name, std::span<const GLint> components) const;

 private:
  void attach(Stage stage, const std::string& text, std::string_view file) const;

  const Api& gl_;
  GLuint name_;
  /// Asking the driver waits for its own thread, which costs more than a launch.
  mutable std::map<std::string, GLint, std::less<>> locations_;
};

}  // namespace runnel::detail::gl
