target_sources(runnel PRIVATE product_kernels.cpp products.cpp)
