// Cases for which the function promises nothing, or more than one thing. These tests come last,
// since most of them run further modes.
#pragma once

#include <string_view>

#include "oracle/facts.h"

namespace tensorhound {

// Why no side is wrong, although the difference exceeds its budget. Empty if one is.
std::string_view outside_the_domain(Facts& facts, const Comparison& comparison,
                                    const Difference& difference);

bool holds_nonfinite(const std::vector<Result>& results);

}  // namespace tensorhound
