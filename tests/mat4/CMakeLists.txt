target_sources(runnel-tests PRIVATE products_test.cpp reference_test.cpp)
