// A kernel that keeps something from one call to the next fails all kinds of checks in a worker
// that has made other calls, and none of them in a script. This finds the calls that a script must
// make.
#pragma once

#include "triage/examination.h"

namespace tensorhound {

// The same suspect if it fails in a new process, or if no earlier call explains it. One that was
// seen between other calls becomes that of the plain call, unless it needs them.
Suspect with_its_history(Suspect suspect, const OracleOptions& options, const TestContext& context,
                         const Deadline& deadline);

}  // namespace tensorhound
