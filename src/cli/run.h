// One campaign on calls, with its progress on the terminal and its records in the workspace.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "campaign/tally.h"
#include "cli/settings.h"

namespace tensorhound {

struct Run {
  Workspace workspace;
  std::vector<ApiTotal> earlier = workspace.totals();
  Tally tally;
  bool has_failed_fast = false;

  Run(const Settings& settings, CampaignOptions options,
      const std::function<void(const Event&)>& listener = {});

  // Its findings and its gaps, which replace those that the workspace had for these targets.
  Results results(const CampaignOptions& options, const std::function<void(Results&)>& amend = {});
};

nlohmann::ordered_json intended_call_to_json(const Call& call, Intent intent);

}  // namespace tensorhound
