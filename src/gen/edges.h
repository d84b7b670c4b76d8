#pragma once

#include "gen/drawer.h"

namespace tensorhound {

// Pushes one part of the call to an edge: an empty or rank-0 tensor, an unusual layout or dtype, an
// extreme number, NaN or infinity. The call keeps the types of its signature.
void add_edge(Call& call, Drawer& drawer);

// Moves many of the call's integers at once to where arithmetic overflows or divides by zero. Such
// faults need two or three of them together, as the lowest integer over -1 does.
void add_corners(Call& call, Random& random);

// Passes a string or None that the signature does not offer.
void add_foreign_value(Call& call, Random& random);

}  // namespace tensorhound
