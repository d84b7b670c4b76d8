// What cures a failed call: the first plain change to its arguments after which it passes.
#pragma once

#include "store/finding.h"
#include "triage/examination.h"

namespace tensorhound {

// Fills in the finding's remedy and its parameter, if one is found in time.
void find_cure(const Suspect& suspect, const TestContext& context, const Deadline& deadline,
               Finding& finding);

}  // namespace tensorhound
