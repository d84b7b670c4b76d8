// Checks rules that were learned earlier, or from another install, against the code at hand, in a
// few hundred calls.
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

// Whether the code now takes calls that one of the rules keeps from it. A library's rules are only
// nearly exact, so without `is_exacting` a rule stands while any call that breaks it is rejected.
bool excludes_accepted_calls(const RuleSet& rules, const Library& library,
                             const ValueLimits& limits, bool is_exacting, Executor& executor,
                             const Deadline& deadline);

}  // namespace tensorhound
