#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

}  // namespace runnel::detail::gl
