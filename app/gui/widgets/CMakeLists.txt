target_sources(runnel_gui_logic PRIVATE backends.cpp)
target_sources(runnel-gui PRIVATE texture.cpp theme.cpp widgets.cpp)
