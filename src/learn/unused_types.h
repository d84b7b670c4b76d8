// The stage of learning that widens its view: an option that needs an exact shape is seldom right
// by chance, and would be narrowed away as if the library never took it.
#pragma once

#include "learn/experiments.h"

namespace tensorhound {

// Searches for a valid call with each declared kind and string that no accepted call has yet.
void try_unused_types(Experiments& experiments);

}  // namespace tensorhound
