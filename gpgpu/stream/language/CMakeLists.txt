# A compiler gets the prelude as one text, so each file may use those before it.
foreach(topic host vector matrix array operators componentwise bits geometry host_arithmetic)
  set(file ${CMAKE_CURRENT_SOURCE_DIR}/prelude/${topic}.cuh)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} ${topic})
endforeach()
file(CONFIGURE OUTPUT cpp_prelude.cpp @ONLY CONTENT [[
// Generated from gpgpu/stream/language/prelude/.
#include "stream/language/kernel_file.hpp"

std::string runnel::detail::stream::cpp_prelude(Dialect dialect) {
  const std::string common =
      R"cuda(@vector@@matrix@@array@@operators@@componentwise@@bits@@geometry@
using namespace glsl;
)cuda";
  if (dialect != Dialect::host) return common;
  return R"cuda(@host@)cuda" + common + R"cuda(@host_arithmetic@)cuda";
}
]])

target_sources(runnel PRIVATE
  barriers.cpp code_writer.cpp compiler_log.cpp control_flow.cpp fold.cpp kernel_file.cpp
  large_stack.cpp names.cpp order.cpp outline.cpp parse.cpp parse_expression.cpp syntax.cpp
  text_layout.cpp token.cpp translate.cpp typing.cpp vocabulary.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/cpp_prelude.cpp)
