target_sources(runnel-tests PRIVATE device_test.cpp placement_test.cpp)
