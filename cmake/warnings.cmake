# runnel_warnings(TARGET) turns on the warnings that all of the project's own code builds with.
function(runnel_warnings target)
  # Options structs are meant to be filled in part, by name.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${RUNNEL_WARNINGS_AS_ERRORS})
endfunction()
