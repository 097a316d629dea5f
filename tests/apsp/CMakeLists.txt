target_sources(runnel-tests PRIVATE graph_test.cpp)
