target_sources(runnel-tests PRIVATE reset_test.cpp shader_test.cpp)
set_source_files_properties(reset_test.cpp TARGET_DIRECTORY runnel-tests
  PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/glad/include)

if(TARGET runnel-gui)
  find_package(glfw3 3.3 REQUIRED)
  add_executable(runnel-window-host window_host.cpp)
  target_link_libraries(runnel-window-host PRIVATE runnel glfw)
  runnel_warnings(runnel-window-host)
  add_test(NAME window-host COMMAND xvfb-run --auto-servernum $<TARGET_FILE:runnel-window-host>)
endif()
