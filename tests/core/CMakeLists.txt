target_sources(runnel-tests PRIVATE
  array_test.cpp device_test.cpp dissection_test.cpp pacing_test.cpp parallel_test.cpp placement_test.cpp
  process_limits_test.cpp)
if(RUNNEL_HAS_CUDA)
  target_sources(runnel-tests PRIVATE cuda_test.cpp)
  set_source_files_properties(cuda_test.cpp TARGET_DIRECTORY runnel-tests
    PROPERTIES INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR};${CUDAToolkit_INCLUDE_DIRS}")
endif()
