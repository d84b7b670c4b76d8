// How a command ends, by the rule of store/exit_rule.h.
#pragma once

#include <nlohmann/json.hpp>

#include "campaign/tally.h"
#include "cli/settings.h"
#include "store/exit_rule.h"

namespace tensorhound {

// The open findings of a run, with its gaps.
Results results_of(const Tally& tally, std::vector<Gap> gaps);

// These findings of a workspace, with all its gaps.
Results results_of(const std::vector<Finding>& findings, const Workspace& workspace);

// Applies the baseline, --fail-on and --strict. Says on standard error which findings the
// baseline's lines of version 1 are hiding.
void weigh(Results& results, const Baseline& baseline, const Settings& settings);

// Adds "findings", "pending" and "gaps".
void add_results(nlohmann::ordered_json& document, const Results& results,
                 const Workspace& workspace);
nlohmann::ordered_json gaps_to_json(const std::vector<Gap>& gaps);

// Throws UserError, with each gap, where there is neither a new finding nor a pass.
ExitStatus conclude(const Results& results);

}  // namespace tensorhound
