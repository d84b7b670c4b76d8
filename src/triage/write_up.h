// From a failed case to what its finding says: kind, title, values and identity.
#pragma once

#include "store/finding.h"
#include "triage/examination.h"

namespace tensorhound {

// Whether its one call breaks a rule, or its API's contract leaves it undefined.
bool is_misuse(const Program& program, const TestContext& context);

// Pending, and without its script.
Finding write_up(const Suspect& suspect, const TestContext& context);

}  // namespace tensorhound
