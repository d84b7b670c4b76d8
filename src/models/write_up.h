// From a complaint about a reduced graph to a finding with its script.
#pragma once

#include <string>

#include "models/rig.h"
#include "store/finding.h"

namespace tensorhound::models {

// All but its state. `api` is the seed's name.
Finding write_up(const Complaint& complaint, const Graph& graph, const Rig& rig,
                 const std::string& api);

}  // namespace tensorhound::models
