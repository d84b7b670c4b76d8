// Reasons why both sides of a difference may be right, although no rounding explains it. Each rests
// on the case's values or on running it, and never on the words of a doc.
#pragma once

#include <functional>
#include <string_view>

#include "oracle/facts.h"

namespace tensorhound {

// Names the reason for the difference's whole result; empty if there is none.
using Excuse = std::function<std::string_view(Facts&, const Comparison&, const Difference&)>;

// Ties among indices, results in no fixed order, signs of eigenvectors, sums that leave the range.
std::string_view usual_excuse(Facts& facts, const Comparison& comparison,
                              const Difference& difference);

// The positions of the arguments of a case's one call that pass this test. None for several calls.
std::vector<size_t> arguments_where(
    const Facts& facts, const std::function<bool(const Parameter&, const Value&)>& test);

}  // namespace tensorhound
