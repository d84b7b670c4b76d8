// The values at which results go wrong. What these make of a call may break its rules.
#pragma once

#include "ir/call.h"
#include "support/random.h"

namespace tensorhound {

// Gives floating-point tensors other elements: small whole numbers, whose arithmetic is exact;
// zeros, constants and ties; any magnitude of their dtype; or NaN and infinity.
void vary_elements(Call& call, Random& random);

// Moves a real number among the arguments to a boundary, or a fraction away from where it is.
void vary_scalars(Call& call, Random& random);

}  // namespace tensorhound
