# The native half of the Python package. pip builds it through pyproject.toml.
if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_BINARY_DIR}/venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_BINARY_DIR}/venv/bin/python)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(runnel-python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN runnel
  native/arrays.cpp
  native/devices.cpp
  native/errors.cpp
  native/graphs.cpp
  native/mat4.cpp
  native/match.cpp
  native/module.cpp
  native/user_kernel.cpp
  native/networks.cpp native/shortest_paths.cpp
  native/task.cpp)
set_target_properties(runnel-python PROPERTIES
  OUTPUT_NAME _native UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(runnel-python PRIVATE runnel_common)
target_compile_definitions(runnel-python PRIVATE RUNNEL_VERSION="${PROJECT_VERSION}")
target_compile_options(runnel-python PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# Other modules in the process may bring their own CUDA runtime, and must not meet this one.
target_link_options(runnel-python PRIVATE LINKER:--exclude-libs,ALL)
runnel_warnings(runnel-python)

if(SKBUILD)
  install(TARGETS runnel-python LIBRARY DESTINATION runnel COMPONENT python)
else()
  # For work on the package: the target makes python/runnel, with links to the Python sources.
  set(package ${PROJECT_BINARY_DIR}/python/runnel)
  set_target_properties(runnel-python PROPERTIES
    EXCLUDE_FROM_ALL ON LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS runnel/*.py runnel/*.pyi runnel/py.typed)
  foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
