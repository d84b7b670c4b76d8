// The stage of learning that makes generated calls valid where the rules are not yet exact.
#pragma once

#include "learn/experiments.h"

namespace tensorhound {

// Adds those of a doc's rules that every accepted call obeys.
void prefer_unrefuted(RuleSet& rules, const std::vector<std::string>& notes,
                      Experiments& experiments);

// Runs calls as the generator makes them, and adds preferred rules until nearly all pass.
void add_preferences(RuleSet& rules, Experiments& experiments);

// Small accepted calls that obey the rules, and differ in their ranks and strings.
std::vector<Call> examples_for(const RuleSet& rules, const Evidence& evidence);

}  // namespace tensorhound
