// A function may fail only because one of the library's operators does, which it calls.
#pragma once

#include <string>

#include "triage/examination.h"

namespace tensorhound {

// Of a suspect of one call. Empty for the library's own APIs, and if no operator is shown to fail.
std::string operator_at_fault(const Suspect& suspect, const TestContext& context,
                              const Deadline& deadline);

}  // namespace tensorhound
