// Python numbers that a compiled function gets as arguments, and computes with.
#pragma once

#include "gen/programs/draft.h"

namespace tensorhound {

// Replaces some of the call's scalars by such numbers, and adds the statements that give them.
void pass_scalars_as_arguments(Call& call, Draft& draft, Random& random);

}  // namespace tensorhound
