target_sources(runnel PRIVATE
  bytes/binary.cpp bytes/fields.cpp bytes/input_file.cpp
  bytes/npy.cpp bytes/numbers.cpp bytes/text.cpp
  descriptors/descriptor_files.cpp descriptors/descriptor_text.cpp
  descriptors/match_files.cpp
  graphs/assemble.cpp graphs/attributed_graph.cpp graphs/dimacs.cpp
  graphs/edge_list.cpp graphs/raw_binary.cpp graphs/foreign.cpp graphs/gml.cpp
  graphs/graph_writer.cpp graphs/graphml.cpp graphs/links.cpp graphs/metis.cpp graphs/mtx.cpp
  graphs/networkx.cpp graphs/npz.cpp graphs/pajek.cpp graphs/positions.cpp
  graphs/prepared_file.cpp graphs/preview.cpp graphs/read.cpp
  graphs/text_matrix.cpp graphs/tntp.cpp graphs/vertex_labels.cpp graphs/vertex_lists.cpp
  results/array.cpp results/matrix_writers.cpp results/label_files.cpp
  results/output_file.cpp results/output_set.cpp results/path_writer.cpp results/png.cpp results/row_writer.cpp
  results/write.cpp
  tables/column_names.cpp tables/link_directions.cpp tables/preamble.cpp
  tables/table.cpp)

find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)
find_library(RUNNEL_SPNG spng REQUIRED)
# Debian's CMake package of libzip also wants its tools to be installed.
find_library(RUNNEL_ZIP zip REQUIRED)
target_link_libraries(runnel PRIVATE FastFloat::fast_float ZLIB::ZLIB ${RUNNEL_SPNG} ${RUNNEL_ZIP})

# pugixml's default build needs none of the definitions that its target would add.
find_package(pugixml REQUIRED)
target_link_libraries(runnel PRIVATE $<LINK_ONLY:pugixml::pugixml>)
get_target_property(pugixml_headers pugixml::pugixml INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(runnel SYSTEM PRIVATE ${pugixml_headers})
