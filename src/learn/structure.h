// Offsets and slots have a structure that random elements meet only where there are one or two of
// them, and evidence alone then gives rules that allow no more.
#pragma once

#include "learn/experiments.h"

namespace tensorhound {

// Where the stated rules demand an order of a tensor's elements, or that they all differ, they take
// the place of what was learned of that tensor alone. That holds only if the calls then pass.
void adopt_stated_structure(RuleSet& rules, const RuleSet& stated, Experiments& experiments);

}  // namespace tensorhound
