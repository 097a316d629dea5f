# Generates the OpenGL loader in RUNNEL_GLAD_DIR, from the specifications that glad itself ships.
# --mx puts the functions in a struct for each context, not in globals.
find_program(RUNNEL_GLAD glad REQUIRED)
set(RUNNEL_GLAD_DIR ${PROJECT_BINARY_DIR}/glad)

set(gl_extensions
  GL_ARB_robustness,GL_ATI_meminfo,GL_EXT_memory_object,GL_EXT_memory_object_fd,GL_NVX_gpu_memory_info)
set(egl_extensions
  EGL_EXT_device_enumeration,EGL_EXT_device_query,EGL_EXT_platform_base,EGL_EXT_platform_device,EGL_MESA_platform_surfaceless)

if(NOT EXISTS ${RUNNEL_GLAD_DIR}/src/gl.c OR
   ${CMAKE_CURRENT_LIST_FILE} IS_NEWER_THAN ${RUNNEL_GLAD_DIR}/src/gl.c)
  set(generate ${RUNNEL_GLAD} --quiet --reproducible --out-path ${RUNNEL_GLAD_DIR})
  execute_process(COMMAND ${generate} --api egl=1.5 --extensions ${egl_extensions} c
                  COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${generate} --api gl:core=4.3 --extensions ${gl_extensions} c --mx
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
