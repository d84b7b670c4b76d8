find_package(benchmark REQUIRED)

foreach(name coverage_reach generator_speed judge_score learning_quality policies rule_accuracy)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE cli)
endforeach()
target_link_libraries(generator_speed PRIVATE benchmark::benchmark)

add_library(recorded_case STATIC recorded_case.cc)
target_link_libraries(recorded_case PUBLIC triage)
target_include_directories(recorded_case PUBLIC .)
target_compile_definitions(recorded_case
                           PRIVATE ADAPTERS_FOLDER="${PROJECT_SOURCE_DIR}/python/tensorhound/worker/libs")
target_link_libraries(judge_score PRIVATE recorded_case)
# The judge's own code is what takes their time.
target_compile_options(recorded_case PRIVATE -O0)
target_compile_options(judge_score PRIVATE -O0)

add_test(NAME JudgeScore.IsAsRecorded
         COMMAND sh -c "cat recorded/*.gz | gzip -d | \"$0\"" $<TARGET_FILE:judge_score>
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
