# Compiled apart from the rest of the library, whose commands are then the same with or without it.
add_library(runnel_cuda OBJECT
  backend.cpp ceilings.cu core/copy.cu core/device.cpp core/passes.cu core/transfer.cpp
  paths/per_pivot.cu paths/staged.cu paths/tuned.cu
  match/ladder.cu match/tuned.cu mat4/products.cu
  stream/nvrtc.cpp stream/own_kernel.cpp stream/program.cpp)
target_include_directories(runnel_cuda PRIVATE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/gpgpu ${PROJECT_SOURCE_DIR}/gpgpu/include
  ${PROJECT_SOURCE_DIR}/shaders)
# CMake 3.25 does not know how to ask nvcc for C++20, so the flag is given by hand.
set_target_properties(runnel runnel_cuda PROPERTIES CUDA_STANDARD 20 CUDA_STANDARD_REQUIRED OFF)
set(options -std=c++20 --expt-relaxed-constexpr)
# Line numbers for profilers and sanitizers come with the paths of the sources.
if(RUNNEL_BUILD_TESTS OR CMAKE_BUILD_TYPE MATCHES "Deb")
  list(APPEND options -lineinfo)
endif()
set(nvrtc_folder ${CUDAToolkit_LIBRARY_DIR})
if(RUNNEL_CUDA_ARCHITECTURES STREQUAL "distribution")
  list(APPEND options -Xfatbin=-compress-all)
  # Where NVIDIA's packages put it: this machine's toolkit means nothing on another.
  set(nvrtc_folder /usr/local/cuda-${CUDAToolkit_VERSION_MAJOR}/lib64)
endif()
target_compile_options(runnel_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")

set_target_properties(runnel_cuda PROPERTIES CUDA_ARCHITECTURES "${RUNNEL_CUDA_TARGETS}")

target_link_libraries(runnel_cuda PRIVATE fmt::fmt CUDA::cudart_static)
set_source_files_properties(stream/nvrtc.cpp
  PROPERTIES COMPILE_DEFINITIONS RUNNEL_CUDA_LIBRARY_DIR="${nvrtc_folder}")
runnel_warnings(runnel_cuda)

# The static runtime looks for the driver only when called, so the program starts without one.
target_sources(runnel PRIVATE $<TARGET_OBJECTS:runnel_cuda>)
target_link_libraries(runnel PRIVATE CUDA::cudart_static)
set_source_files_properties(${PROJECT_SOURCE_DIR}/gpgpu/backends.cpp TARGET_DIRECTORY runnel
  PROPERTIES COMPILE_DEFINITIONS RUNNEL_HAS_CUDA INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR})
