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

// Stops at the first call that ends the process. If the output then speaks of a lack of memory,
// this makes sure that the words are that call's own.
std::vector<Outcome> run_until_death(std::span<const Call> calls, const Library& library,
                                     Executor& executor, RunLimits limits);

// With the finding's call and script filled in.
Suspect make_suspect(Finding finding, const Call& call, const ApiDescription& api,
                     size_t repeats = 1, const std::string& control = "");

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

// Runs its script, and answers as state_shown_by() does.
FindingState state_shown_by_script(const Finding& finding, Executor& executor,
                                   const Deadline& deadline);

}  // namespace tensorhound
