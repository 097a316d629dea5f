target_sources(runnel-tests PRIVATE
  decimals_test.cpp graph_test.cpp potentials_test.cpp query_test.cpp in_place_test.cpp playback_test.cpp
  row_methods_test.cpp schedule_test.cpp sparse_test.cpp streamed_test.cpp shortest_paths_test.cpp)
