// Sums and products of small whole numbers are exact in any order, so such a case allows no
// difference, whatever its size. Whether a case is one is found by running it.
#pragma once

#include <optional>

#include "oracle/budget.h"

namespace tensorhound {

// A number that is off although its arithmetic is exact; nothing if there is none.
std::optional<Difference> difference_where_exact(Facts& facts, const Spread& spread,
                                                 const Comparison& comparison);

}  // namespace tensorhound
