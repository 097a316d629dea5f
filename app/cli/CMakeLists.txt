find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

add_executable(runnel-cli EXCLUDE_FROM_ALL
  commands.cpp
  console.cpp
  devices_command.cpp
  failure.cpp
  help.cpp
  interrupt.cpp
  json.cpp
  main.cpp
  parameter.cpp
  parser.cpp
  progress_bar.cpp
  wording.cpp)
set_target_properties(runnel-cli PROPERTIES OUTPUT_NAME runnel)
target_link_libraries(runnel-cli PRIVATE
  runnel_detail CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(runnel-cli PRIVATE RUNNEL_VERSION="${PROJECT_VERSION}")
# The front end spends its time in the library, so compile it quickly rather than well.
target_compile_options(runnel-cli PRIVATE -O1)
runnel_warnings(runnel-cli)
