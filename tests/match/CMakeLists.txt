target_sources(runnel-tests PRIVATE arrays_test.cpp kernels_test.cpp match_test.cpp matcher_test.cpp)
target_sources(runnel-tests PRIVATE reference_test.cpp)
