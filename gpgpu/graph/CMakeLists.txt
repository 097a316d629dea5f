target_sources(runnel PRIVATE
  dissection.cpp graph.cpp links.cpp separator.cpp terminals.cpp value_range.cpp)
