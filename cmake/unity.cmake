# Most of the time that a source takes to compile goes into its headers. A unity build includes many
# sources into one unit, which pays for those headers once. Private names must differ within a unit.
#
# A unit is the sources that one target has in one folder, or in the last of these sets of
# folders that takes it in.
set(RUNNEL_JOINED_FOLDERS
  "cuda"
  "gpgpu/(core|graph)"
  "gpgpu/(mat4|match)"
  "gpgpu/paths"
  "gpgpu/paths/(bands|outputs)"
  "gpgpu/paths/(hierarchy|rows)"
  "gpgpu/paths/search"
  "gpgpu/cpu"
  "gpgpu/gl"
  "gpgpu/(io|picture)"
  "gpgpu/measure"
  "gpgpu/stream"
  "app/cli"
  "app/gui/(shell|widgets|charts|timing|kernels)"
  "app/gui/(heatmap|difference|distances|playback|matching)"
  "tests/(core|gl|mat4|match|measure)"
  "tests/(io|generate|picture)"
  "tests/stream")

# Sets `unit` to the name of a source's unit, or to nothing if it must be compiled alone.
function(runnel_find_unit source)
  set(unit "" PARENT_SCOPE)
  # Highway includes a kernel's file again for each instruction set.
  file(STRINGS ${source} includes_itself REGEX "hwy/foreach_target.h")
  if(includes_itself OR NOT source MATCHES "\\.cpp$")
    return()
  endif()

  # A generated source goes with the folder that generates it.
  cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} is_generated)
  if(is_generated)
    file(RELATIVE_PATH source ${PROJECT_BINARY_DIR} ${source})
  else()
    file(RELATIVE_PATH source ${PROJECT_SOURCE_DIR} ${source})
  endif()
  cmake_path(GET source PARENT_PATH folders)
  foreach(joined IN LISTS RUNNEL_JOINED_FOLDERS)
    if(source MATCHES "^${joined}/")
      set(folders ${joined})
    endif()
  endforeach()
  string(REGEX MATCHALL "[a-z0-9]+" words ${folders})
  list(JOIN words _ name)
  set(unit ${name} PARENT_SCOPE)
endfunction()

# runnel_unity(TARGET...) sorts the sources of those that exist into units, so call it last. CMake
# itself leaves out a source that has flags of its own.
function(runnel_unity)
  foreach(target IN LISTS ARGN)
    if(NOT TARGET ${target})
      continue()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # GCC takes an included source for a header, where a member of a private type would be a fault.
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
    get_target_property(folder ${target} SOURCE_DIR)
    get_target_property(sources ${target} SOURCES)
    string(GENEX_STRIP "${sources}" sources)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder} NORMALIZE)
      runnel_find_unit(${source})
      if(unit)
        set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${unit})
      endif()
    endforeach()
  endforeach()
endfunction()
