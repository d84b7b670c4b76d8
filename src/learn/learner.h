// Learns the rules of one overload from the library itself:
//  1. Search for first valid calls, guided by error messages.
//  2. In rounds, revise the rules and test them from both sides. A rejected call that obeys them
//     tightens them; an accepted call that breaks one loosens them.
//  3. Cover what no template explains exactly with preferred rules.
// Effort is counted in calls, so that a seed repeats it unless the deadline cuts in.
#pragma once

#include <optional>

#include "call/library.h"
#include "execute/executor.h"
#include "generate/drawer.h"
#include "rules/rule_set.h"

namespace tensorhound {

struct Learned {
  std::optional<RuleSet> rules;  // nothing where no valid call was found
  std::string commonest_error;   // in that case
  bool was_cut_short = false;
};

Learned learn(const SignaturePtr& signature, const Library& library, const ValueLimits& limits,
              Executor& executor, uint64_t seed, const Deadline& deadline);

}  // namespace tensorhound
