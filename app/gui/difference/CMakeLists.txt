target_sources(runnel_gui_logic PRIVATE two_solves.cpp)
target_sources(runnel-gui PRIVATE difference_view.cpp)
