// Local search towards a call that obeys the rules. It takes a rule that is wrong, asks the
// evaluator which slots and comparisons made it so, and moves one of those slots by the gap.
#pragma once

#include "gen/mutator.h"
#include "spec/rules/evaluator.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

class Repairer {
 public:
  Repairer(const RuleSet& rules, Drawer& drawer)
      : rules_(rules), drawer_(drawer), random_(drawer.random()), mutator_(drawer) {}

  // True once the call obeys every rule but `to_break`, breaks that one, and keeps to its types and
  // limits. Otherwise the call is left wherever the search stopped.
  bool repair(Call& call, int steps, const Rule* to_break = nullptr);

  // From now on, the leaves that these slots lie in stay as they are.
  void pin(std::vector<Slot> leaves) { pinned_ = std::move(leaves); }

 private:
  const Rule* some_wrong_rule(const Call& call, const Rule* to_break);
  void mend(Call& call, const Rule& rule, bool should_break);
  double aim(double current);

  const RuleSet& rules_;
  Drawer& drawer_;
  Random& random_;
  Mutator mutator_;
  Trace before_;
  Trace after_;
  Value saved_;
  std::vector<Slot> pinned_;
};

}  // namespace tensorhound
