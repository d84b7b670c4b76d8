// Calls from Z3, spread out as in Centaur. Blocking bars values that earlier models had; bucketing
// pins a share of the variables to ranges drawn from the prior.
#pragma once

#include <memory>
#include <optional>

#include "gen/drawer.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

class Solver {
 public:
  Solver(const RuleSet& rules, Drawer& drawer);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver();

  // A call that obeys every rule but `to_break`, and breaks that one. Nothing if there is none, or
  // if Z3 gives up. Its effort is counted in steps, not seconds, so that runs repeat.
  std::optional<Call> solve(const Rule* to_break = nullptr);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace tensorhound
