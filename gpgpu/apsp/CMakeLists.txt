target_sources(runnel PRIVATE
  graph.cpp in_place.cpp lane_choice.cpp lane_matrix.cpp min_plus.cpp path.cpp potentials.cpp
  reduced_graph.cpp scaling.cpp schedule.cpp shortest_paths.cpp summary.cpp value_range.cpp
  playback.cpp streamed.cpp terminals.cpp variants.cpp
  asked_distances.cpp cost_model.cpp dissection.cpp questions.cpp sparse_plan.cpp tile_methods.cpp)

find_library(RUNNEL_METIS metis REQUIRED)
target_link_libraries(runnel PRIVATE ${RUNNEL_METIS})
