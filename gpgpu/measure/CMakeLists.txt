target_sources(runnel PRIVATE
  ../apsp/reference.cpp
  ../mat4/reference.cpp
  answer.cpp
  awkward_inputs.cpp
  bench.cpp
  bench_cases.cpp
  cache_evictor.cpp
  comparison.cpp
  device_matrix.cpp
  decimal_problems.cpp
  distance_check.cpp
  json_report.cpp
  machine.cpp
  mat4_problems.cpp
  match_inputs.cpp
  match_problems.cpp
  path_problems.cpp
  rungs.cpp
  stored_run.cpp
  testbed.cpp
  timing.cpp
  verify.cpp
  verify_cases.cpp)
target_link_libraries(runnel PRIVATE nlohmann_json::nlohmann_json)
set_property(SOURCE json_report.cpp TARGET_DIRECTORY runnel
             APPEND PROPERTY COMPILE_DEFINITIONS RUNNEL_VERSION="${PROJECT_VERSION}")
target_sources(runnel PRIVATE ceiling_share.cpp ceilings.cpp stream_ceilings.cpp)
