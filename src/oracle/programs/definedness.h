// Eager mode is no judge of a program whose result nothing defines.
#pragma once

#include <string_view>

#include "ir/trace.h"

namespace tensorhound {

// A few words, for Inconclusive; empty if the run that was traced is well defined.
std::string_view why_undefined(const Program& program, const ProgramTrace& trace);

// Whether a call seems to copy several values to one index, where any may be the last. Most such
// programs agree all the same, so this only excuses a difference.
bool may_scatter_in_any_order(const Program& program, const ProgramTrace& trace);

}  // namespace tensorhound
