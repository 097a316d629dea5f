target_sources(runnel PRIVATE
  cost_model.cpp in_place.cpp min_plus.cpp playback.cpp questions.cpp reference.cpp
  shortest_paths.cpp tile_methods.cpp
  numbers/lane_choice.cpp numbers/lane_matrix.cpp numbers/potentials.cpp numbers/reduced_graph.cpp
  numbers/scaling.cpp
  outputs/asked_distances.cpp outputs/path.cpp outputs/summary.cpp
  search/breadth_first.cpp search/cost.cpp search/dijkstra.cpp search/network.cpp search/pairs.cpp
  search/searcher.cpp search/sweep.cpp search/table.cpp
  tiles/schedule.cpp tiles/sparse_plan.cpp tiles/streamed.cpp tiles/variants.cpp)
