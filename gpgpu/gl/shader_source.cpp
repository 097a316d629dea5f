#include "gl/shader_source.hpp"

#include <fmt/core.h>

#include "runnel/error.hpp"

namespace runnel::detail::gl {
namespace {

/// #line keeps the numbers in a compiler's message true to the file.
// NOLINTNEXTLINE(misc-no-recursion)
void append_file(std::string& text, std::string_view file) {
  constexpr std::string_view directive = "#include \"";
  std::string_view rest = embedded_shader(file);
  if (rest.empty()) throw DeviceError(fmt::format("this build has no shader {}", file));
  text += "#line 1\n";
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.starts_with(directive)) {
      append_file(text, line.substr(directive.size(), line.rfind('"') - directive.size()));
      text += fmt::format("#line {}", number + 1);
    } else {
      // Comments are left out, since some drivers refuse all but ASCII even there.
      text += line.substr(0, line.find("//"));
    }
    text += '\n';
  }
}

}  // namespace

std::string ShaderSource::text() const {
  std::string text = stage == Stage::compute ? "#version 430 core\n" : "#version 330 core\n";
  for (const auto& [name, value] : defines) text += fmt::format("#define {} {}\n", name, value);
  text += preamble;
  append_file(text, file);
  return text;
}

}  // namespace runnel::detail::gl
