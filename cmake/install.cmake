# What `cmake --install` installs, in the components `runtime` and `development`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(glm REQUIRED)

# The installed library is shared, so that its users need neither the CUDA toolkit nor the headers
# and link flags of its dependencies. It is the static library's objects, linked a second time.
set(exports ${CMAKE_CURRENT_LIST_DIR}/package/exports.map)
add_library(runnel_shared SHARED ${exports})
target_link_libraries(runnel_shared PUBLIC glm::glm PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,runnel>)
target_link_options(runnel_shared PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
target_compile_features(runnel_shared INTERFACE cxx_std_20)
# Structs may grow in any minor version, which changes the binary interface.
set_target_properties(runnel_shared PROPERTIES
  OUTPUT_NAME runnel EXPORT_NAME runnel LINKER_LANGUAGE CXX LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

install(TARGETS runnel_shared EXPORT runnel
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY gpgpu/include/runnel TYPE INCLUDE COMPONENT development)
install(FILES LICENSE TYPE DOC COMPONENT runtime)
# Laid out as in the checkout, so that the manual's commands work in a copy of share/runnel.
install(DIRECTORY assets/benchmarks assets/examples assets/kernels
  DESTINATION ${CMAKE_INSTALL_DATADIR}/runnel/assets COMPONENT runtime)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/runnel COMPONENT runtime)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/runnel)
set(version_file ${PROJECT_BINARY_DIR}/package/runnel-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
install(EXPORT runnel NAMESPACE runnel:: FILE runnel-targets.cmake
  DESTINATION ${package_folder} COMPONENT development)
install(FILES cmake/package/runnel-config.cmake ${version_file}
  DESTINATION ${package_folder} COMPONENT development)

# The programs hold the static library, so they run from any prefix with no search path.
if(TARGET runnel-cli)
  install(TARGETS runnel-cli COMPONENT runtime)
endif()
if(TARGET runnel-gui)
  install(TARGETS runnel-gui COMPONENT runtime)
  install(FILES assets/desktop/runnel.desktop
    DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT runtime)
  install(FILES assets/desktop/runnel.svg
    DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT runtime)
endif()
