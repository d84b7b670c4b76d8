// The one path from a failure to a finding, for calls and for models: see how often it shows,
// shrink it, write its script, and confirm that outside the worker.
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

// As confirm() leaves it. Nothing if it was not admitted, or if the trusted side proved to vary.
std::optional<Finding> triage(const Suspect& suspect, const TestContext& context,
                              const TriageTime& time, const Admission& admit);

}  // namespace tensorhound
