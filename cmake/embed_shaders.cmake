# runnel_embed_shaders(FOLDER OUTPUT) writes a C++ file that defines embedded_shaders() over every
# .glsl file under FOLDER. A build writes it again when one of them has changed.
function(runnel_embed_shaders folder output)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.glsl)
  set(cases "")
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
    file(READ ${folder}/${file} text)
    string(APPEND cases "    {\"${file}\", R\"glsl(${text})glsl\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
// Generated from shaders/.
#include "gl/core/program.hpp"

const std::map<std::string_view, std::string_view>& runnel::detail::gl::embedded_shaders() {
  static const std::map<std::string_view, std::string_view> files{
@cases@  };
  return files;
}
]])
endfunction()
