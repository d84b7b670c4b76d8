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
  # The files of one folder share most of their templates, and compile four times as fast together.
  # Their private names must therefore differ.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

add_layer(support USES Eigen3::Eigen PkgConfig::glib)
add_layer(ir ABOVE support)
add_layer(spec ABOVE ir PkgConfig::z3 USES taocpp::pegtl)
add_layer(exec ABOVE ir USES PkgConfig::libdw PkgConfig::libelf)
add_layer(gen ABOVE spec exec)
add_layer(oracle ABOVE spec exec USES Eigen3::Eigen)
add_layer(store ABOVE spec USES SQLiteCpp sqlite3)
add_layer(triage ABOVE gen oracle store)
add_layer(learn ABOVE gen USES PkgConfig::libcurl)
add_layer(classify ABOVE learn USES Eigen3::Eigen PkgConfig::xgboost)
# As in Ubuntu 22.04.
target_compile_definitions(classify PRIVATE XGBOOST_BEFORE_1_6=$<VERSION_LESS:${xgboost_VERSION},1.6>)
add_layer(campaign ABOVE classify triage)
add_layer(localize ABOVE campaign)
add_layer(report ABOVE store USES pugixml::pugixml)
add_layer(cli ABOVE localize report USES CLI11::CLI11 PkgConfig::tomlplusplus)

# These spend their time waiting for a worker, so they are built for a short first build.
foreach(layer store triage campaign localize report cli)
  target_compile_options(${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

target_include_directories(exec PUBLIC ${PROJECT_SOURCE_DIR}/agent)
add_dependencies(exec agent jail)
target_compile_definitions(cli PRIVATE TENSORHOUND_VERSION="${PROJECT_VERSION}")

add_executable(tensorhound cli/main.cc)
target_link_libraries(tensorhound PRIVATE cli)
install(TARGETS tensorhound RUNTIME_DEPENDENCY_SET libraries)
