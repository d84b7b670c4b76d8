// Which bug a failure is. Details that vary from call to call stay out of the fingerprint.
#pragma once

#include "exec/outcome.h"
#include "exec/outcome_kind.h"
#include "ir/library.h"
#include "store/finding.h"

namespace tensorhound {

inline constexpr std::string_view kHangSymptom = "timeout";

// Fills in the id, fingerprint, API, kind, symptom, title and stack. The outcome must be a finding.
Finding identify(const Outcome& outcome, const std::string& api, const Library& library);

// The same, for a stack that already has its names.
Finding identify(const Outcome& outcome, const std::vector<NamedFrame>& stack,
                 const std::string& api, const Library& library);

// Whether a script's run ended with this symptom.
bool shows_symptom(const Outcome& script_run, std::string_view symptom);

// "SIGSEGV" or "exit status 3".
std::string describe_death(const Outcome& outcome);

}  // namespace tensorhound
