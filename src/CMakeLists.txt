# What every layer compiles with.
add_library(common INTERFACE)
target_link_libraries(common INTERFACE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

# A layer is a folder. It sees only its own headers and those of the layers that it names, so an
# include that points upwards does not compile.
function(add_layer name)
  cmake_parse_arguments(layer "" "" "ABOVE;USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(${name} STATIC ${sources})
  set(headers ${PROJECT_BINARY_DIR}/headers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${headers}/${name} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${headers})
  target_link_libraries(${name} PUBLIC common ${layer_ABOVE} PRIVATE ${layer_USES})
  if(name STREQUAL "support")
    target_precompile_headers(support PRIVATE
      <algorithm> <chrono> <filesystem> <functional> <map> <mutex> <optional> <ranges> <set> <span>
      <variant> <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)
  else()
    target_precompile_headers(${name} REUSE_FROM support)
  endif()
endfunction()

add_layer(support USES Eigen3::Eigen PkgConfig::glib)
add_layer(ir ABOVE support)
add_layer(spec ABOVE ir PkgConfig::z3 USES taocpp::pegtl)
add_layer(exec ABOVE ir USES PkgConfig::libdw PkgConfig::libelf)
add_layer(gen ABOVE spec exec)
add_layer(oracle ABOVE exec)
add_layer(store ABOVE spec USES SQLiteCpp)
add_layer(triage ABOVE gen oracle store)
add_layer(learn ABOVE gen USES PkgConfig::libcurl)
add_layer(classify ABOVE learn USES Eigen3::Eigen PkgConfig::xgboost)
add_layer(campaign ABOVE classify triage)
add_layer(localize ABOVE campaign)
add_layer(report ABOVE store USES pugixml::pugixml)
add_layer(cli ABOVE localize report USES CLI11::CLI11 PkgConfig::tomlplusplus)

target_include_directories(exec PUBLIC ${PROJECT_SOURCE_DIR}/agent)
add_dependencies(exec agent jail)
set_source_files_properties(cli/command_line.cc PROPERTIES
  COMPILE_DEFINITIONS TENSORHOUND_VERSION="${PROJECT_VERSION}")

add_executable(tensorhound cli/main.cc)
target_link_libraries(tensorhound PRIVATE cli)
install(TARGETS tensorhound RUNTIME_DEPENDENCY_SET libraries)
