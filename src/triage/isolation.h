// From a crash seen once, in a process that had made thousands of calls, to the call that is to
// blame.
#pragma once

#include <optional>
#include <span>

#include "triage/examination.h"

namespace tensorhound {

// Of a call that failed with this outcome when the fuzzer made it so many times in a row.
Suspect crash_suspect(const Call& call, const Outcome& outcome, size_t repeats = 1);

// Finds a call that fails by itself in a fresh process: the last of `history` or, where an earlier
// call damaged the memory that it ran in, that one.
std::optional<Suspect> isolate(std::span<const Call> history, const TestContext& context,
                               const Deadline& deadline);

}  // namespace tensorhound
