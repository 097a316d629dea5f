target_sources(runnel PRIVATE
  compiled_kernel.cpp kernel.cpp launches.cpp operand.cpp pass.cpp reduction.cpp runtime.cpp
  storage.cpp stream.cpp)
add_subdirectory(language)
