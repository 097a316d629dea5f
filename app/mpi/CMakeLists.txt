# runnel-mpi is the only target that links MPI, and it uses only the C interface.
if(NOT RUNNEL_MPI)
  return()
endif()
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 QUIET COMPONENTS CXX)
if(NOT MPI_FOUND)
  if(NOT RUNNEL_MPI STREQUAL "AUTO")
    message(FATAL_ERROR "RUNNEL_MPI is ON, but no MPI was found; install libopenmpi-dev")
  endif()
  message(STATUS "No MPI: building without runnel-mpi")
  return()
endif()

add_executable(runnel-mpi
    cluster.cpp
  command.cpp
  main.cpp
  ranks_report.cpp
  request.cpp
  rounds.cpp
  node_share.cpp
  share.cpp
  shared_output.cpp)
target_link_libraries(runnel-mpi PRIVATE runnel_commands MPI::MPI_CXX ${CMAKE_DL_LIBS})
target_compile_options(runnel-mpi PRIVATE -fopenmp-simd)
runnel_warnings(runnel-mpi)

# Only on request, so that neither a plain install nor the Debian package needs MPI.
if(RUNNEL_INSTALL)
  install(TARGETS runnel-mpi COMPONENT mpi EXCLUDE_FROM_ALL)
endif()
