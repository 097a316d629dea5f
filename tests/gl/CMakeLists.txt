target_sources(runnel-tests PRIVATE shader_test.cpp)
