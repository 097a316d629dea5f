find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One executable; each folder adds its own sources.
add_executable(runnel-tests)
target_include_directories(runnel-tests PRIVATE .)
target_include_directories(runnel-tests SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/glad/include)
target_link_libraries(runnel-tests PRIVATE runnel_detail GTest::gtest_main rapidcheck)
# Tests spend their time in the library, so compile them quickly rather than well.
target_compile_options(runnel-tests PRIVATE $<IF:$<BOOL:${RUNNEL_UNITY}>,-O0,-O1>)
runnel_warnings(runnel-tests)

# In shards, for ctest to run side by side.
foreach(shard RANGE 7)
  add_test(NAME runnel-tests-${shard} COMMAND runnel-tests)
  set_tests_properties(runnel-tests-${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=8;GTEST_SHARD_INDEX=${shard}")
endforeach()

add_subdirectory(core)
add_subdirectory(paths)
add_subdirectory(search)
add_subdirectory(gl)
add_subdirectory(stream)
add_subdirectory(stream/language)
add_subdirectory(mat4)
add_subdirectory(match)
add_subdirectory(io)
add_subdirectory(fuzz)
add_subdirectory(generate)
add_subdirectory(measure)
if(TARGET runnel_gui_logic)
  add_subdirectory(gui)
endif()
add_subdirectory(picture)
