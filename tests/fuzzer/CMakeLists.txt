# Without libFuzzer, this only checks that it still compiles. scripts/fuzz-parsers runs it.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  # Only what the parsers need, since the sanitizers make compiling slow.
  set(src ${PROJECT_SOURCE_DIR}/src)
  file(GLOB parsers ${src}/ir/*.cc ${src}/exec/coverage/*.cc ${src}/spec/rules/*.cc)
  list(FILTER parsers EXCLUDE REGEX "/(encoding|implication|symbolic_call|listing|symbols)\\.cc")
  add_executable(fuzz_parsers parsers.cc ${parsers} ${src}/support/files.cc ${src}/support/text.cc
    ${src}/exec/call_writer.cc ${src}/exec/jailed_process.cc ${src}/exec/protocol.cc)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_parsers OBJECT parsers.cc)
endif()
target_include_directories(fuzz_parsers PRIVATE
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/agent)
target_link_libraries(fuzz_parsers PRIVATE
  fmt::fmt nlohmann_json::nlohmann_json PkgConfig::glib PkgConfig::libdw PkgConfig::libelf taocpp::pegtl)
