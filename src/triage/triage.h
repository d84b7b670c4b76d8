// The one path from a failure to a finding, for calls and for models: shrink it, write its script,
// and confirm that outside the worker.
#pragma once

#include <functional>
#include <optional>

#include "store/finding.h"
#include "triage/examination.h"

namespace tensorhound {

struct TriageTime {
  Deadline shrinking;
  Deadline all;
};

// Hears of the shrunk case, with its finding still pending. It may change that finding's identity,
// and says whether it is worth confirming.
using Admission = std::function<bool(const Suspect&, Finding&)>;

// Confirmed, unreproduced, or still pending if time ran out. Nothing unless it was admitted.
std::optional<Finding> triage(const Suspect& suspect, const TestContext& context,
                              const TriageTime& time, const Admission& admit);

// With its script, but neither shrunk nor confirmed.
Finding pending_finding(const Suspect& suspect, const TestContext& context);

}  // namespace tensorhound
