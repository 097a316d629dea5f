pkg_check_modules(stb REQUIRED IMPORTED_TARGET GLOBAL stb)

target_sources(runnel_gui_logic PRIVATE
  features.cpp generated_pair.cpp photo.cpp scene.cpp)
target_link_libraries(runnel_gui_logic PRIVATE PkgConfig::stb)
target_sources(runnel-gui PRIVATE matching_view.cpp pair_panel.cpp ratio_panel.cpp)
