// Elements that cannot be judged, since a number leaves its dtype's range or there is no finite
// answer. Each is masked by itself, and the others are still compared.
#pragma once

#include <functional>
#include <string_view>

#include "oracle/facts.h"

namespace tensorhound {

// Why this element cannot be judged; empty if it can.
using Mask = std::function<std::string_view(const Difference&)>;
// What it gives may refer to both arguments.
using Masking = std::function<Mask(Facts&, const Comparison&)>;

Mask usual_mask(Facts& facts, const Comparison& comparison);

// Whether a derivative is taken where the function itself has no finite value.
bool has_no_value_to_differentiate(Facts& facts, const Comparison& comparison,
                                   const Difference& at);

bool holds_nonfinite(const std::vector<Result>& results);

}  // namespace tensorhound
