#include "gl/core/shader_source.hpp"

#include <fmt/core.h>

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

}  // namespace runnel::detail::gl
