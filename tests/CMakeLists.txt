find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cc)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE campaign localize recorded_case report GTest::gmock GTest::gtest_main rapidcheck)
# Test bodies need no speed, and optimising their macros doubles the build time.
target_compile_options(unit_tests PRIVATE -O0)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(unit_tests PRIVATE TARGETS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/targets")

include(GoogleTest)
# RC_PARAMS=seed=N, set for ./build/bin/unit_tests, tries the property tests on other cases.
gtest_discover_tests(unit_tests PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 300)

# The planted bugs of the end-to-end tests are native, so that their stacks are real.
add_library(planted MODULE targets/planted.cc)
target_compile_options(planted PRIVATE -O0)
set_target_properties(planted PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_subdirectory(fuzzer)
