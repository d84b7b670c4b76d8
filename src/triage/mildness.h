// Steps from rare input towards what real work produces. The shrinker tries these first.
#pragma once

#include <vector>

#include "ir/call.h"

namespace tensorhound {

// The mildest first. Large integers stay: the least index that is far enough out of bounds to crash
// in this process would often be too small in the next.
std::vector<Call> milder_calls(const Call& call);

}  // namespace tensorhound
