target_sources(runnel PRIVATE
  compiled_kernel.cpp compiled_program.cpp kernel.cpp kernel_program.cpp operand.cpp
  pass.cpp storage.cpp stream.cpp)
add_subdirectory(language)
