target_sources(runnel-tests PRIVATE
  errors_test.cpp examples_test.cpp groups_test.cpp kernel_test.cpp on_streams.cpp
  program_test.cpp reduction_test.cpp
  shapes_test.cpp stream_test.cpp)

# The tutorial's programs, built as a user would build them. tests/cli/test_tutorial.py compares
# their text and their output with the page.
foreach(example saxpy dot)
  add_executable(example-${example} ${PROJECT_SOURCE_DIR}/assets/examples/${example}.cpp)
  target_link_libraries(example-${example} PRIVATE runnel::runnel)
  runnel_warnings(example-${example})
  add_test(NAME example-${example} COMMAND example-${example}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
