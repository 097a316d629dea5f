# `cpack` makes one Debian package of all that install.cmake installs.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_COMPONENTS_ALL runtime development debian)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_PACKAGE_CONTACT "The Runnel authors <maintainers@runnel.invalid>"
    CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU stream processor for shortest paths and matching")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
Runnel computes exact all-pairs shortest paths, min-plus products, descriptor
matches and streams of 4x4 matrix products, on a GPU or on the CPU, and runs
stream kernels of your own.

This package has the command line, the desktop app, and the C++ library with
its headers and CMake package.]])
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# dpkg-shlibdeps finds what is linked. The rest is opened at run time, or included by our headers.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libegl1, libgl1, libgl1-mesa-dri, fonts-inter, fonts-dejavu-core, libglm-dev")
if(RUNNEL_HDF5 AND RUNNEL_HDF5_FILE)
  # The package's name has the library's version in it.
  file(REAL_PATH ${RUNNEL_HDF5_FILE} hdf5)
  execute_process(COMMAND dpkg-query --search ${hdf5} OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^([^:]+):")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${CMAKE_MATCH_1}")
  endif()
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/package/triggers)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

# What Debian asks of every package, and a plain install leaves out.
set(folder ${PROJECT_BINARY_DIR}/package)
file(READ LICENSE licence)
file(READ cmake/package/third-parties.txt third_parties)
file(CONFIGURE OUTPUT ${folder}/copyright CONTENT "@licence@\n@third_parties@" @ONLY)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(CONFIGURE OUTPUT ${folder}/changelog @ONLY CONTENT [[
runnel (@PROJECT_VERSION@) unstable; urgency=medium

  * Runnel @PROJECT_VERSION@.

 -- @CPACK_PACKAGE_CONTACT@  @date@
]])
execute_process(COMMAND gzip --best --no-name --force ${folder}/changelog)
install(FILES ${folder}/copyright ${folder}/changelog.gz TYPE DOC COMPONENT debian EXCLUDE_FROM_ALL)

include(CPack)
