// generator_speed RULE_FILE
//
// Valid calls a second from the default generator, its share of Z3 included, beside Z3 alone with
// blocking and bucketing, which is Centaur's method. Both use the file's first signature.

#include <benchmark/benchmark.h>

#include <iostream>

#include "cli/settings.h"
#include "gen/generator.h"

namespace tensorhound {
namespace {

void default_generator(benchmark::State& state, const RuleSet& rules) {
  Generator generator(rules, {all_dtypes()}, 1);
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(generator.valid());
  state.SetItemsProcessed(state.iterations());
}

void z3_alone(benchmark::State& state, const RuleSet& rules) {
  Drawer drawer(1, {all_dtypes()});
  Solver solver(rules, drawer);
  int64_t models = 0;
  for ([[maybe_unused]] auto round : state) models += solver.solve() ? 1 : 0;
  state.SetItemsProcessed(models);
  state.counters["solved_share"] =
      static_cast<double>(models) / static_cast<double>(state.iterations());
}

}  // namespace
}  // namespace tensorhound

int main(int count, char** arguments) try {
  using namespace tensorhound;
  benchmark::Initialize(&count, arguments);
  if (count != 2) throw std::invalid_argument("usage: generator_speed RULE_FILE");
  const RuleSet rules = read_rule_file(arguments[1]).sets.at(0);
  // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns them
  benchmark::RegisterBenchmark("default_generator", default_generator, rules)->MinTime(5);
  benchmark::RegisterBenchmark("z3_alone", z3_alone, rules)->MinTime(5);
  // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
