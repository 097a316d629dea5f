target_sources(runnel PRIVATE host_memory.cpp matrix.cpp parallel.cpp)
