// What a run of `fuzz` has left untested, from its totals.
#pragma once

#include "campaign/calls/targets.h"
#include "campaign/tally.h"
#include "oracle/check.h"
#include "store/gap.h"
#include "store/workspace.h"

namespace tensorhound {

// The target of gaps that belong to no one API.
inline constexpr const char* kWholeFuzzRun = "fuzz";

// By its own name, and not only by a glob or a module.
bool is_named(const std::string& api, const std::vector<Target>& targets);

bool has_tested_nothing(const Tally& tally);

// `earlier` are the workspace's totals from before the run.
std::vector<Gap> gaps_in(const Tally& tally, const std::vector<Target>& targets,
                         const OracleOptions& oracles, const std::vector<ApiTotal>& earlier);

}  // namespace tensorhound
