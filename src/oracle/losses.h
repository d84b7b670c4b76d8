// What an honest algorithm loses beyond the budgets, as in a long sum or where terms cancel.
#pragma once

#include <string_view>

#include "oracle/budget.h"

namespace tensorhound {

// Masks the elements that such a loss explains. Gives the reason, if there are any.
std::string_view excuse_honest_losses(Facts& facts, const Spread& spread, Comparison& comparison);

}  // namespace tensorhound
