target_sources(runnel PRIVATE mapped_file.cpp)
target_sources(runnel PRIVATE
  context.cpp courier.cpp engine.cpp host_memory.cpp matrix.cpp pacer.cpp parallel.cpp placement.cpp
  registry.cpp unicode.cpp)

find_library(RUNNEL_UTF8PROC utf8proc REQUIRED)
target_link_libraries(runnel PRIVATE ${RUNNEL_UTF8PROC})
