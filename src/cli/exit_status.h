// What a run's exit status is. It is 0 only if the run has shown something.
#pragma once

#include <string>
#include <vector>

#include "cli/settings.h"

namespace tensorhound {

// Marks those that the baseline holds, and gives the status that the others call for. Says on
// standard error which findings the baseline's lines of version 1 are hiding.
ExitStatus judge_findings(std::vector<Finding>& findings, const Baseline& baseline);

// What a run has left unchecked.
struct Gaps {
  struct Untested {
    std::string name;
    std::string cause;
  };
  std::vector<Untested> untested{};
  size_t tested = 0;
  size_t pending = 0;
};

// Throws UserError where a run without new findings must not pass for clean.
void refuse_gaps(const Gaps& gaps, const std::vector<Finding>& findings, const Settings& settings);

}  // namespace tensorhound
