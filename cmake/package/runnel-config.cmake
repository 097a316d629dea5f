# find_package(runnel) defines the target runnel::runnel.
include(CMakeFindDependencyMacro)
find_dependency(glm)

# CMake may have come through /lib, a link to /usr/lib, and would then look for /include.
get_filename_component(_runnel_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_runnel_folder}/runnel-targets.cmake")
unset(_runnel_folder)
