target_sources(runnel_gui_logic PRIVATE replay.cpp narration.cpp player.cpp frame_painter.cpp)
target_sources(runnel-gui PRIVATE panels.cpp view.cpp)
