target_sources(runnel-tests PRIVATE
  compilers_test.cpp conformance.cpp conformance_test.cpp kernel_file_test.cpp long_code_test.cpp
  refusal_test.cpp words_test.cpp)
target_link_libraries(runnel-tests PRIVATE ${CMAKE_DL_LIBS})
