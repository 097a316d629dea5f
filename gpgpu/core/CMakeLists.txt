target_sources(runnel PRIVATE mapped_file.cpp)
target_sources(runnel PRIVATE
  context.cpp courier.cpp engine.cpp host_memory.cpp matrix.cpp pacer.cpp parallel.cpp placement.cpp
  process_limits.cpp registry.cpp unicode.cpp)

find_package(ICU REQUIRED COMPONENTS uc)
target_link_libraries(runnel PRIVATE ICU::uc)
