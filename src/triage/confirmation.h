// Gives a finding its script, and runs that outside the worker. The script that is kept is the one
// that was run.
#pragma once

#include "store/finding.h"
#include "triage/examination.h"

namespace tensorhound {

// The finding ends up confirmed, or pending where no script has shown it. Only a sign that a busy
// machine explains, such as a slow call, ends up unreproduced. A script tries its case `loops`
// times.
void confirm(Finding& finding, const Suspect& suspect, size_t loops, const TestContext& context,
             const Deadline& deadline);

}  // namespace tensorhound
