target_sources(runnel PRIVATE dissection.cpp graph.cpp terminals.cpp value_range.cpp)

find_library(RUNNEL_METIS metis REQUIRED)
target_link_libraries(runnel PRIVATE ${RUNNEL_METIS})
