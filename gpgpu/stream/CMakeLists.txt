target_sources(runnel PRIVATE
  compiled_kernel.cpp compiled_program.cpp job_shapes.cpp kernel.cpp kernel_program.cpp
  kernel_runner.cpp marshaller.cpp operand.cpp own_launch.cpp own_source_runner.cpp pass.cpp
  pass_text.cpp pass_writer.cpp reduction.cpp source_words.cpp storage.cpp stream.cpp)
add_subdirectory(language)
