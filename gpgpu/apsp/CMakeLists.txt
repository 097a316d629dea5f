target_sources(runnel PRIVATE graph.cpp value_range.cpp)
