// Checks rules that were learned from another install against the one at hand, in a few hundred
// calls.
#pragma once

#include "exec/executor.h"
#include "gen/drawer.h"
#include "ir/library.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

// Whether calls that obey the rules pass, and calls that break a required one fail. It also notes
// beside each rule the error that breaking it gave.
bool still_hold(RuleSet& rules, const Library& library, const ValueLimits& limits,
                Executor& executor, const Deadline& deadline);

}  // namespace tensorhound
