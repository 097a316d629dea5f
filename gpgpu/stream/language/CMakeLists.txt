# NVRTC gets the prelude as one text, so each file may use those before it.
set(prelude "")
foreach(topic vector matrix array operators componentwise geometry)
  set(file ${CMAKE_CURRENT_SOURCE_DIR}/prelude/${topic}.cuh)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(APPEND prelude "${text}")
endforeach()
file(CONFIGURE OUTPUT cuda_prelude.cpp @ONLY CONTENT [[
// Generated from gpgpu/stream/language/prelude/.
#include "stream/language/kernel_file.hpp"

std::string_view runnel::detail::stream::cuda_prelude() {
  return R"cuda(@prelude@
using namespace glsl;
)cuda";
}
]])

target_sources(runnel PRIVATE
  code_writer.cpp compiler_log.cpp control_flow.cpp fold.cpp kernel_file.cpp large_stack.cpp
  order.cpp outline.cpp parse.cpp parse_expression.cpp syntax.cpp token.cpp translate.cpp
  typing.cpp vocabulary.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/cuda_prelude.cpp)
