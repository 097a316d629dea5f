target_sources(runnel-tests PRIVATE
  array_test.cpp binary_formats_test.cpp counted_formats_test.cpp descriptors_test.cpp
  edge_list_test.cpp encodings_test.cpp network_formats_test.cpp preview_test.cpp
  declared_formats_test.cpp mapped_file_test.cpp readers_property_test.cpp
  output_file_test.cpp scratch_folder.cpp shared_graphs_test.cpp text_matrix_test.cpp write_test.cpp)
target_compile_definitions(runnel-tests PRIVATE RUNNEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_sources(runnel-tests PRIVATE doubts_test.cpp link_directions_test.cpp)
