set(sources arrays.cpp random.cpp graphs.cpp)
target_sources(runnel PRIVATE ${sources})
# A fused multiply-add rounds differently, and a seed must give the same numbers everywhere.
set_source_files_properties(${sources} TARGET_DIRECTORY runnel
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
