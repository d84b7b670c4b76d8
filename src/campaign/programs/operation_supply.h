// From the user's targets to the operations that programs are made of.
#pragma once

#include <vector>

#include "campaign/calls/campaign.h"
#include "exec/introspection.h"
#include "exec/manifest.h"
#include "gen/programs/operations.h"

namespace tensorhound {

struct SuppliedOperations {
  ApiDescription set_up;  // of the library, with what the targets need imported
  std::vector<OperationSource> sources{};
  std::vector<std::string> targets{};  // those that the user named, and that can be called
  std::vector<std::string> own_targets{};
  ValueLimits limits{};
};

// A few targets get their rules as for `fuzz`, within the deadline. All other operations take the
// rules that are there, unchecked, or go without.
SuppliedOperations supply_operations(const Manifest& library, const CampaignOptions& options,
                                     Executor& worker, Workspace& workspace, EventStream& events,
                                     const Deadline& deadline);

}  // namespace tensorhound
