find_package(benchmark REQUIRED)

add_executable(generator_speed generator_speed.cc)
target_link_libraries(generator_speed PRIVATE engine benchmark::benchmark)
