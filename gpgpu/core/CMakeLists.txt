target_sources(runnel PRIVATE
  array.cpp context.cpp engine.cpp host_memory.cpp mapped_file.cpp matrix.cpp pacer.cpp parallel.cpp
  placement.cpp process_limits.cpp subprocess.cpp unicode.cpp)

find_package(ICU REQUIRED COMPONENTS uc)
target_link_libraries(runnel PRIVATE ICU::uc)
