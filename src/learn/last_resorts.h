// What the search for a first valid call tries once it is stuck.
#pragma once

#include "ir/library.h"
#include "learn/stated_rules.h"

namespace tensorhound {

// All its sizes are 1, so they agree, every window fits, and every index is in range. It obeys as
// many of the rules as it can.
Call unit_call(const SignaturePtr& signature, StatedRules& rules, Drawer& drawer);

// What a parameter may take although nothing says so.
std::vector<Value> unstated_values(const Library& library);

}  // namespace tensorhound
