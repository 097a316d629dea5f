target_sources(runnel PRIVATE buffer_kernels.cpp products.cpp variants.cpp)
