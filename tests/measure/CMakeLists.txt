target_sources(runnel-tests PRIVATE
  agreement_test.cpp
  answer_test.cpp
  bench_test.cpp
  cache_evictor_test.cpp
  ceilings_test.cpp
  distance_check_test.cpp
  reference_test.cpp
  timing_test.cpp
  verify_test.cpp
  wrong_variants.cpp)
target_link_libraries(runnel-tests PRIVATE nlohmann_json::nlohmann_json)
