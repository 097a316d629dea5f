find_package(glfw3 3.3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui>=1.86)

# Each folder adds its own sources to these two. The first has no ImGui, GLFW or GL in it, so it is
# tested without a window.
add_library(runnel_gui_logic STATIC)
target_include_directories(runnel_gui_logic PUBLIC ${PROJECT_SOURCE_DIR}/app)
target_link_libraries(runnel_gui_logic PUBLIC runnel_common PRIVATE nlohmann_json::nlohmann_json)
runnel_warnings(runnel_gui_logic)

add_executable(runnel-gui main.cpp)
target_include_directories(runnel-gui SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/glad/include)
target_link_libraries(runnel-gui PRIVATE
  runnel_gui_logic $<LINK_ONLY:runnel_commands> PkgConfig::imgui glfw ${CMAKE_DL_LIBS})
target_compile_definitions(runnel-gui PRIVATE GLFW_INCLUDE_NONE)
# Drawing spends its time in ImGui and the driver, so compile it quickly rather than well.
target_compile_options(runnel-gui PRIVATE -O1)
runnel_warnings(runnel-gui)

add_subdirectory(shell)
add_subdirectory(widgets)
add_subdirectory(heatmap)
add_subdirectory(difference)
add_subdirectory(distances)
add_subdirectory(playback)
add_subdirectory(charts)
add_subdirectory(timing)
add_subdirectory(kernels)
add_subdirectory(matching)
