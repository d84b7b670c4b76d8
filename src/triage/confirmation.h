// From a failure seen once, in a process that had run thousands of calls, to a small script that
// fails the same way in a new interpreter.
#pragma once

#include <optional>

#include "call/description.h"
#include "execute/executor.h"
#include "rules/rule_set.h"
#include "store/finding.h"

namespace tensorhound {

struct Suspect {
  Finding finding;
  Call call;
  size_t repeats = 1;
};

// With the finding's call and script filled in.
Suspect make_suspect(Finding finding, const Call& call, const ApiDescription& api,
                     size_t repeats = 1);

// "valid", "invalid" or "unknown".
std::string validity_of(const Call& call, const std::vector<RuleSet>& rules);

std::string call_to_store(const Call& call);
// Throws UserError if the stored call cannot be read.
Call stored_call(const Finding& finding);

// Finds a call that fails by itself in a fresh process: the last of `history` or, where an earlier
// call damaged the memory that it ran in, that one.
std::optional<Suspect> isolate(std::span<const Call> history, const ApiDescription& api,
                               Executor& executor, const Deadline& deadline);

struct ConfirmationTime {
  Deadline shrinking;
  Deadline all;
};

// The finding as confirmed, as unreproduced, or still pending if time ran out.
Finding confirm(const Suspect& suspect, const ApiDescription& api,
                const std::vector<RuleSet>& rules, Executor& executor,
                const ConfirmationTime& time);

// Confirmed, unreproduced, or pending if time ran out.
FindingState state_shown_by_script(const Finding& finding, Executor& executor,
                                   const Deadline& deadline);

// The same for a finding of an earlier run. Only a script that passes clears a confirmed one: a run
// that proves nothing must not turn CI green.
FindingState state_on_rerun(const Finding& finding, Executor& executor, const Deadline& deadline);

// Runs a stored script for as long as it could need.
Outcome run_reproducer(const Finding& finding, Executor& executor, const Deadline& deadline);

}  // namespace tensorhound
