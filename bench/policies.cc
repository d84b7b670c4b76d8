// The gain in layer coverage that each policy reaches with 100 mutants of each built-in model, and
// the time that building one takes. Coverage follows from the graphs, so no framework is needed.

#include <fmt/format.h>

#include "gen/models/mutator.h"
#include "gen/models/seeds.h"
#include "support/deadline.h"
#include "support/text.h"

int main() try {
  using namespace tensorhound;
  using namespace tensorhound::models;
  constexpr int kSeeds = 5;
  constexpr int kMutants = 100;
  const auto runs = static_cast<double>(kSeeds * seed_names().size());
  for (const std::string_view policy : kPolicyNames) {
    const Stopwatch clock;
    Diversity gain;
    DiversityMap all;
    for (const std::string& name : seed_names()) {
      for (int seed = 0; seed < kSeeds; ++seed) {
        ModelMutator mutator(build_seed(name, 1), policy, stable_hash(name, seed));
        const Diversity before = mutator.map().diversity();
        for (int mutant = 0; mutant < kMutants; ++mutant) mutator.keep(mutator.next({}));
        const Diversity after = mutator.map().diversity();
        gain.inputs += (after.inputs - before.inputs) / runs;
        gain.parameters += (after.parameters - before.parameters) / runs;
        gain.sequences += (after.sequences - before.sequences) / runs;
        all.add(mutator.map());
      }
    }
    fmt::print(
        "{:7} gains LIC {:.3f}, LPC {:.3f}, LSC {:.4f}, mean {:.4f}; {} operator types; {:.2f} ms "
        "a mutant\n",
        policy, gain.inputs, gain.parameters, gain.sequences, gain.mean(), all.operator_types(),
        1e3 * clock.seconds() / runs / kMutants);
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
