// A number is *imprecise* if a naive algorithm in its dtype gives it, and *wrong* if no honest one
// does.
#pragma once

#include "oracle/budget.h"

namespace tensorhound {

NaiveCause naive_cause_of(Facts& facts, const Spread& spread, const Comparison& comparison,
                          const Difference& difference);

}  // namespace tensorhound
