file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM engine_sources ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.cc)

add_library(engine STATIC ${engine_sources})
target_include_directories(engine PUBLIC . ${PROJECT_SOURCE_DIR}/agent)
target_link_libraries(engine
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json PkgConfig::z3 Threads::Threads
  PRIVATE CLI11::CLI11 PkgConfig::libelf SQLiteCpp taocpp::pegtl)
set_source_files_properties(cli/command_line.cc PROPERTIES
  COMPILE_DEFINITIONS TENSORHOUND_VERSION="${PROJECT_VERSION}")
add_dependencies(engine agent jail)

add_executable(tensorhound cli/main.cc)
target_link_libraries(tensorhound PRIVATE engine)
install(TARGETS tensorhound)
