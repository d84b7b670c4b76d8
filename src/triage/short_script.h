// A script as a maintainer would write it: the calls, their inputs and, for a wrong result, two
// values and the library's own assertion. Idioms only resemble the ways that the worker ran, so
// such a script is kept only if a trial shows the very numbers or the very error of the finding.
#pragma once

#include <optional>
#include <string>

#include "store/finding.h"
#include "triage/examination.h"
#include "triage/script.h"

namespace tensorhound {

// Nothing where the failure has no short form, or where that does not show it.
std::optional<std::string> proven_short_script(const Finding& finding, const Suspect& suspect,
                                               const ScriptOptions& options,
                                               const TestContext& context,
                                               const Deadline& deadline);

}  // namespace tensorhound
