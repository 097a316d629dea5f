find_package(FastFloat REQUIRED)
target_link_libraries(runnel PRIVATE FastFloat::fast_float)

target_sources(runnel PRIVATE
  array.cpp assemble.cpp binary.cpp column_names.cpp dense_u8.cpp dimacs.cpp edge_list.cpp
  edges_bin.cpp encoding.cpp fields.cpp input_file.cpp metis.cpp mtx.cpp npy.cpp numbers.cpp
  positions.cpp preamble.cpp preview.cpp read.cpp table.cpp text.cpp text_matrix.cpp tntp.cpp
  vertex_labels.cpp)
target_sources(runnel PRIVATE heading.cpp link_directions.cpp)

target_sources(runnel PRIVATE
  binary_writers.cpp csv_writers.cpp graph_writer.cpp label_files.cpp output_file.cpp output_set.cpp
  row_writer.cpp write.cpp)
# Lets GCC turn the comparisons of the int32 conversion into vector selects.
set_source_files_properties(binary_writers.cpp TARGET_DIRECTORY runnel
                            PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

find_package(ZLIB REQUIRED)
find_library(RUNNEL_SPNG spng REQUIRED)
target_link_libraries(runnel PRIVATE ZLIB::ZLIB ${RUNNEL_SPNG})
target_sources(runnel PRIVATE gzip.cpp png.cpp)

# pugixml's default build needs none of the definitions that its target would add.
find_package(pugixml REQUIRED)
target_link_libraries(runnel PRIVATE $<LINK_ONLY:pugixml::pugixml>)
get_target_property(pugixml_headers pugixml::pugixml INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(runnel SYSTEM PRIVATE ${pugixml_headers})
target_sources(runnel PRIVATE attributed_graph.cpp foreign.cpp gml.cpp graphml.cpp networkx.cpp
  pajek.cpp)

# Debian's CMake package of libzip also wants its tools to be installed.
find_library(RUNNEL_ZIP zip REQUIRED)
target_link_libraries(runnel PRIVATE ${RUNNEL_ZIP})
target_sources(runnel PRIVATE npz.cpp)

target_sources(runnel PRIVATE
  descriptor_files.cpp descriptor_folder.cpp descriptor_text.cpp match_writers.cpp vertex_lists.cpp)
