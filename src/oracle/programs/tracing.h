// Reads a ProgramTrace from a run of the way `traced`.
#pragma once

#include <optional>

#include "exec/outcome.h"
#include "ir/mode.h"
#include "ir/trace.h"

namespace tensorhound {

inline Mode tracing_mode() { return Mode{.watches_values = true}.then("traced"); }

// Nothing unless the run returned, with a report on each input and on each statement that runs.
std::optional<ProgramTrace> read_trace(const Program& program, const Outcome& outcome);

}  // namespace tensorhound
