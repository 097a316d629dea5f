find_package(glm REQUIRED)
find_package(Threads REQUIRED)

# Each folder adds its own sources.
add_library(runnel STATIC backends.cpp)
add_library(runnel::runnel ALIAS runnel)
target_compile_features(runnel PUBLIC cxx_std_20)
target_include_directories(runnel PUBLIC include PRIVATE . ../shaders)
target_link_libraries(runnel PUBLIC glm::glm PRIVATE fmt::fmt Threads::Threads)
# OpenMP's pragmas for vectorising, without its threads.
target_compile_options(runnel PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd>)
# Nothing reads the floating-point exception flags, and keeping them stops loops from vectorising.
target_compile_options(runnel PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>)
# Nothing replaces the library's functions at load time, so they may be inlined.
target_compile_options(runnel PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
# GCC 12 moves small vectors through the MMX registers without clearing them afterwards, which turns
# the next long double into NaN.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(runnel PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-mno-mmx>)
endif()
runnel_warnings(runnel)

# The library together with its own headers, for the tests.
add_library(runnel_detail INTERFACE)
target_include_directories(runnel_detail INTERFACE .)
target_link_libraries(runnel_detail INTERFACE runnel fmt::fmt)

add_subdirectory(core)
add_subdirectory(graph)
add_subdirectory(paths)
add_subdirectory(match)
add_subdirectory(stream)
add_subdirectory(mat4)
add_subdirectory(cpu)
add_subdirectory(gl)
add_subdirectory(io)
add_subdirectory(generate)
add_subdirectory(measure)
add_subdirectory(picture)
