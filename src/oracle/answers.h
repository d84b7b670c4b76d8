// Where a contract allows several answers, checks that the tested one is among them.
#pragma once

#include <vector>

#include "oracle/facts.h"

namespace tensorhound {

// The tested results in the form of the trusted ones, as far as that changes nothing that was
// promised: in their order, with their signs, and with their choice among equal elements. What
// still differs is for the budgets to judge.
std::vector<Result> aligned_with_trusted(Facts& facts, std::vector<Result> got);

// Whether another answer may be right here, which the sample of a very large tensor cannot show.
bool is_too_large_to_align(const Facts& facts, const Comparison& comparison, const Difference& at);

// Whether a contract leaves all values of this call open.
bool is_left_undefined(Facts& facts);
// Likewise, for what its first input holds. It takes a further run to tell.
bool lacks_the_rank_it_needs(Facts& facts);

}  // namespace tensorhound
