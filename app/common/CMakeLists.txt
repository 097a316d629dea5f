find_package(Threads REQUIRED)

# What the command line and the desktop app share.
add_library(runnel_common STATIC
  failure.cpp
  kernel_bindings.cpp
  wording.cpp)
target_include_directories(runnel_common PUBLIC ..)
target_link_libraries(runnel_common PUBLIC runnel fmt::fmt Threads::Threads)
target_compile_options(runnel_common PRIVATE -O1)
runnel_warnings(runnel_common)
