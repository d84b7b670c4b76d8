// A string that is built from the call's tensors: Einstein subscripts such as "ab,bc->ac". A call
// holds a marker in its place, so that it stays right however the shapes are mutated.
#pragma once

#include <optional>
#include <string_view>

#include "ir/call.h"

namespace tensorhound {

inline constexpr std::string_view kSubscripts = "<subscripts>";

// The call as the library gets it. Nothing where it holds no marker.
std::optional<Call> with_subscripts_spelled(const Call& call);

// Whether the text names the axes of the call's tensors, each letter axes of one size.
bool are_subscripts_of(std::string_view text, const Call& call);

}  // namespace tensorhound
