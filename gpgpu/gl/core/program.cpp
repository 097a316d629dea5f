#include "gl/core/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "gl/core/object.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::gl {
/// #line keeps the numbers in a compiler's message true to the file.
// NOLINTNEXTLINE(misc-no-recursion)
std::string shader_text(std::string_view file) {
  constexpr std::string_view directive = "#include \"";
  std::string_view rest = embedded_shaders().at(file);
  std::string text = "#line 1\n";
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.starts_with(directive)) {
      text += shader_text(line.substr(directive.size(), line.rfind('"') - directive.size()));
      text += fmt::format("#line {}", number + 1);
    } else {
      // Comments are left out, since some drivers refuse all but ASCII even there.
      text += line.substr(0, line.find("//"));
    }
    text += '\n';
  }
  return text;
}

std::string ShaderSource::text() const {
  std::string text = stage == Stage::compute ? "#version 430 core\n" : "#version 330 core\n";
  for (const auto& [name, value] : defines) text += fmt::format("#define {} {}\n", name, value);
  return text + preamble + shader_text(file);
}

namespace {

GLenum shader_type(Stage stage) {
  switch (stage) {
    case Stage::vertex: return GL_VERTEX_SHADER;
    case Stage::fragment: return GL_FRAGMENT_SHADER;
    case Stage::compute: break;
  }
  return GL_COMPUTE_SHADER;
}

[[noreturn]] void throw_log(std::string_view file, PFNGLGETSHADERINFOLOGPROC get_log,
                            GLuint object) {
  std::array<char, 2048> log{};
  get_log(object, log.size(), nullptr, log.data());
  throw ShaderRefused(file, log.data());
}

}  // namespace

ShaderSource cover_shader() {
  return {Stage::vertex, "core/fragment/cover.glsl"};
}

Program::Program(const Api& gl, Stage stage, const std::string& text, std::string_view file)
    : gl_(gl), name_(gl.CreateProgram()) {
  try {
    require_driver_headroom();
    if (stage == Stage::fragment) attach(Stage::vertex, cover_shader().text(), cover_shader().file);
    attach(stage, text, file);
    gl.LinkProgram(name_);
    GLint linked = GL_FALSE;
    gl.GetProgramiv(name_, GL_LINK_STATUS, &linked);
    check(gl, "build a shader");
    if (linked == GL_FALSE) throw_log(file, gl.GetProgramInfoLog, name_);
  } catch (...) {
    gl.DeleteProgram(name_);
    throw;
  }
}

Program::~Program() {
  gl_.DeleteProgram(name_);
}

void Program::attach(Stage stage, const std::string& text, std::string_view file) const {
  const char* characters = text.c_str();
  const GLuint shader = gl_.CreateShader(shader_type(stage));
  gl_.AttachShader(name_, shader);
  gl_.ShaderSource(shader, 1, &characters, nullptr);
  gl_.CompileShader(shader);
  GLint compiled = GL_FALSE;
  gl_.GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  gl_.DeleteShader(shader);  // It lives on until the program is deleted.
  check(gl_, "compile a shader");
  if (compiled == GL_FALSE) throw_log(file, gl_.GetShaderInfoLog, shader);
}

void Program::use() const {
  gl_.UseProgram(name_);
}

GLint Program::location_of(const char* uniform) const {
  const auto known = locations_.find(uniform);
  if (known != locations_.end()) return known->second;
  return locations_[uniform] = gl_.GetUniformLocation(name_, uniform);
}

void Program::set(const char* name, std::initializer_list<std::int64_t> components) const {
  std::array<GLint, 4> values{};
  std::ranges::transform(components, values.begin(),
                         [](std::int64_t value) { return static_cast<GLint>(value); });
  const std::array setters{gl_.Uniform1iv, gl_.Uniform2iv, gl_.Uniform3iv, gl_.Uniform4iv};
  setters.at(components.size() - 1)(location_of(name), 1, values.data());
}

void Program::set_ivec4_array(const char* name, std::span<const GLint> components) const {
  gl_.Uniform4iv(location_of(name), static_cast<GLsizei>(components.size() / 4), components.data());
}

}  // namespace runnel::detail::gl
