# Embeds the recorded runs. A build writes the file again when one of them has changed.
file(GLOB runs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/benchmarks/*.json)
set(entries "")
foreach(run IN LISTS runs)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${run})
  cmake_path(GET run STEM LAST_ONLY name)
  file(READ ${run} text)
  string(APPEND entries "      {\"${name}\", R\"json(${text})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded_runs.cpp @ONLY CONTENT [[
// Generated from assets/benchmarks.
#include "gui/timing/run.hpp"

std::span<const runnel::gui::EmbeddedRun> runnel::gui::embedded_runs() {
  static constexpr EmbeddedRun runs[] = {
@entries@  };
  return runs;
}
]])

target_sources(runnel_gui_logic PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_runs.cpp
  charts.cpp description.cpp plan.cpp run.cpp)
target_sources(runnel-gui PRIVATE panels.cpp timing_view.cpp)
