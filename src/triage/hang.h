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

// A call that is told to do something so often takes long by right.
bool asks_for_many_repeats(const Call& call);

}  // namespace tensorhound
