#pragma once

#include <functional>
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
  std::function<void(const Check&, const Verdict&)> listener{};
};

}  // namespace tensorhound
