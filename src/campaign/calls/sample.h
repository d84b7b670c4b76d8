#pragma once

#include <optional>
#include <vector>

#include "gen/sweep/sweep.h"
#include "oracle/check.h"

namespace tensorhound {

// One call, with the checks that share its runs.
struct Sample {
  Call call;
  std::vector<const Check*> checks;
  std::optional<Sweep::CellId> aim{};  // that the first check's sweep has made it for
};

}  // namespace tensorhound
