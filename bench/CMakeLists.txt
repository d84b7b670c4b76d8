find_package(benchmark REQUIRED)

foreach(name coverage_reach generator_speed learning_quality policies rule_accuracy)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE cli)
endforeach()
target_link_libraries(generator_speed PRIVATE benchmark::benchmark)
