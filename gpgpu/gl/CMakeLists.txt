include(${PROJECT_SOURCE_DIR}/cmake/glad.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/embed_shaders.cmake)

runnel_embed_shaders(${PROJECT_SOURCE_DIR}/shaders ${CMAKE_CURRENT_BINARY_DIR}/embedded_shaders.cpp)
target_sources(runnel PRIVATE
  backend.cpp core/compute_device.cpp core/context.cpp core/device.cpp core/fragment_device.cpp
  core/large_pages.cpp core/object.cpp core/program.cpp
  mat4/compute.cpp mat4/fragment.cpp match/compute.cpp match/compute_ladder.cpp match/fragment.cpp
  paths/compute.cpp paths/fragment.cpp stream/kernels.cpp stream/own_shader.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_shaders.cpp ${RUNNEL_GLAD_DIR}/src/gl.c)
target_include_directories(runnel SYSTEM PRIVATE ${RUNNEL_GLAD_DIR}/include)
target_link_libraries(runnel PRIVATE ${CMAKE_DL_LIBS})
