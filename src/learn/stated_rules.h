// Rules that an API's own text states: its asserts, or the shapes in its doc. They lead to valid
// calls long before any evidence could.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "gen/drawer.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

class StatedRules {
 public:
  void add(const std::vector<std::string>& texts);
  bool empty() const { return texts_.empty(); }

  // Those that mean something for this signature.
  const RuleSet& over(const SignaturePtr& signature);

  // Leaves the call as it was, unless it finds one that obeys them.
  void repair(Call& call, Drawer& drawer);
  // Passes over each rule that it cannot make true together with those before it.
  void repair_in_part(Call& call, Drawer& drawer);

 private:
  std::set<std::string> texts_;
  RuleSet compiled_;
};

}  // namespace tensorhound
