target_sources(runnel-tests PRIVATE generate_test.cpp)
