// Eager mode is no judge of a program whose result nothing defines.
#pragma once

#include <string_view>

#include "ir/trace.h"

namespace tensorhound {

// A few words, for Inconclusive; empty if the run that was traced is well defined.
std::string_view why_undefined(const Program& program, const ProgramTrace& trace);

}  // namespace tensorhound
