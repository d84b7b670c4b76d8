// Tells a call that hangs from one that is short of a processor, or builds something huge.
#pragma once

#include <string>

#include "exec/executor.h"

namespace tensorhound {

// For how long a script must hang, given how busy the machine is now.
int seconds_to_be_a_hang(Executor& executor, const Deadline& deadline);

// The script, made to print every second how much memory it has taken since its imports.
std::string with_memory_gauge(const std::string& script);
// Whether that script took very much memory, or more and more up to its end.
bool kept_growing(const Outcome& script_run);

// Whether the call ends with smaller numbers and lengths in place of its large ones, in a time that
// grows with them. It then takes long by right.
bool takes_time_by_its_sizes(const Call& call, Executor& executor, const Deadline& deadline);

}  // namespace tensorhound
