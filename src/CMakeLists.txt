file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM engine_sources ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.cc)

add_library(engine STATIC ${engine_sources})
target_include_directories(engine PUBLIC . ${PROJECT_SOURCE_DIR}/agent)
target_link_libraries(engine
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json PkgConfig::z3 Threads::Threads
  PRIVATE CLI11::CLI11 PkgConfig::libcurl PkgConfig::libdw PkgConfig::libelf SQLiteCpp taocpp::pegtl
          Eigen3::Eigen pugixml::pugixml PkgConfig::tomlplusplus PkgConfig::xgboost)
target_compile_definitions(engine PRIVATE TENSORHOUND_VERSION="${PROJECT_VERSION}")
target_precompile_headers(engine PRIVATE
  <algorithm> <chrono> <filesystem> <functional> <map> <mutex> <optional> <ranges> <set> <span>
  <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)
add_dependencies(engine agent jail)

add_executable(tensorhound cli/main.cc)
target_link_libraries(tensorhound PRIVATE engine)
install(TARGETS tensorhound RUNTIME_DEPENDENCY_SET libraries)
