// Calls from the rules of one overload. Z3 opens a region now and then; in between, a pool of
// walkers takes small random steps and repairs what each step broke, which is far faster.
#pragma once

#include <memory>
#include <optional>

#include "gen/repairer.h"
#include "gen/solver.h"

namespace tensorhound {

class Generator {
 public:
  // The rules must outlive the generator. The same arguments give the same calls.
  Generator(const RuleSet& rules, const ValueLimits& limits, uint64_t seed);
  Generator(const Generator&) = delete;
  Generator& operator=(const Generator&) = delete;

  // False if no call within the limits was found to obey the rules. Nothing else may be called
  // then.
  bool can_generate() const { return !walkers_.empty(); }

  // Obeys every rule.
  Call valid();
  // Near a call of the same overload, and obeys every rule. Nothing if this try failed.
  std::optional<Call> valid_near(const Call& parent);
  // Straight from Z3, as in Centaur.
  std::optional<Call> solved();
  // Of the right types, and no more.
  Call drawn();
  // Breaks exactly one rule. Nothing if this try failed.
  std::optional<Call> breaking_one_rule();
  std::optional<Call> breaking(size_t rule_index);
  // A valid call with a few parts pushed to edges, whatever that does to the rules.
  Call wild() { return wild_near(walk()); }
  Call wild_near(Call start);

  const Signature& signature() const { return *rules_.signature; }

 private:
  Call walk();
  void try_edges(Call& call, const Rule* to_break);
  std::optional<Call> solve(const Rule* to_break);
  void add_walker(Call call);

  // How breaking one rule has gone so far.
  struct Breach {
    int failures = 0;
    std::optional<Call> last;
  };

  const RuleSet& rules_;
  Drawer drawer_;
  Random& random_ = drawer_.random();
  Mutator mutator_{drawer_};
  Repairer repairer_{rules_, drawer_};
  std::unique_ptr<Solver> solver_;  // made on first use, since that takes milliseconds
  std::vector<Call> walkers_;
  std::vector<Breach> breaches_;
  size_t walks_ = 0;
};

}  // namespace tensorhound
