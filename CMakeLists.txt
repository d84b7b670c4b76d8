cmake_minimum_required(VERSION 3.22)
project(tensorhound VERSION 0.1.0 LANGUAGES C CXX)

option(TENSORHOUND_TESTS "Build the tests and the benchmarks" OFF)
option(TENSORHOUND_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${TENSORHOUND_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these wrongly inside its own std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # The learner lives on popcount and floor.
  add_compile_options(-march=x86-64-v2)
endif()

find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pegtl REQUIRED)
find_package(pugixml REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(Threads REQUIRED)
find_path(MUSTACHE_FOLDER kainjow/mustache.hpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(xgboost REQUIRED IMPORTED_TARGET xgboost)
pkg_check_modules(z3 REQUIRED IMPORTED_TARGET z3)
pkg_check_modules(libcurl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libseccomp REQUIRED IMPORTED_TARGET libseccomp)

# The build tree has the layout of an installation, so the program finds its helpers the same way.
set(HELPER_DIR libexec/tensorhound)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${HELPER_DIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/tensorhound/worker
     ${PROJECT_BINARY_DIR}/${HELPER_DIR}/worker SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/tensorhound/ray_driver.py
     ${PROJECT_BINARY_DIR}/${HELPER_DIR}/ray_driver.py SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/templates ${PROJECT_BINARY_DIR}/${HELPER_DIR}/templates
     SYMBOLIC)

set(CMAKE_INSTALL_RPATH "$ORIGIN/lib;$ORIGIN/../${HELPER_DIR}/lib")
add_link_options(-Wl,--disable-new-dtags)  # so that the path also serves the libraries' libraries

add_subdirectory(agent)
add_subdirectory(jail)
add_subdirectory(src)

install(DIRECTORY python/tensorhound/worker templates DESTINATION ${HELPER_DIR}
        PATTERN __pycache__ EXCLUDE)

install(FILES python/tensorhound/ray_driver.py DESTINATION ${HELPER_DIR})
if(SKBUILD)
  install(PROGRAMS ci/tensorhound-ci DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(PROGRAMS ci/tensorhound-ci DESTINATION bin)
endif()
# An installation carries its libraries, but for those that every Linux has.
install(RUNTIME_DEPENDENCY_SET libraries
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|gcc_s|m|pthread|resolv|rt|stdc\\+\\+)\\.so"
        LIBRARY DESTINATION ${HELPER_DIR}/lib)

if(TENSORHOUND_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
