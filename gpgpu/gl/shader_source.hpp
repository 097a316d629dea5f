#pragma once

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

/// The text of a file under shaders/, or an empty view. The build generates its definition.
[[nodiscard]] std::string_view embedded_shader(std::string_view file);

}  // namespace runnel::detail::gl
