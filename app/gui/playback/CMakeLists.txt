target_sources(runnel_gui_logic PRIVATE replay.cpp)
target_sources(runnel-gui PRIVATE panels.cpp view.cpp)
