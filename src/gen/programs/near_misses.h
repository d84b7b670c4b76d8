// Programs that almost match what a compiler rewrites. A rewrite that checks too little takes them.
#pragma once

#include <functional>

#include "exec/introspection.h"
#include "gen/programs/draft.h"

namespace tensorhound {

// Adds the pattern's calls, with one size, type, number or result changed for sure: `turn` goes
// through them all. Every other turn also changes a few more at random. `detour` may add a call
// after a result, and gives the value to go on with. False if a call would not run.
bool add_near_miss(const Pattern& pattern, size_t turn, Draft& draft, Drawer& drawer,
                   const std::function<ValueId(ValueId)>& detour);

}  // namespace tensorhound
