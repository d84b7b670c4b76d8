// The one rule for the exit status, of every command and of JUnit. It is 0 only if each target was
// tested and nothing that was seen is still open, or the baseline accepts what is not.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/baseline.h"
#include "store/finding.h"
#include "store/gap.h"

namespace tensorhound {

enum class ExitStatus : uint8_t {
  kClean = 0,
  kFindings = 1,
  kUsage = 2,
  kCannotTell = 2,
  kInternal = 3
};

// What a run, or a workspace, has to show.
struct Results {
  std::vector<Finding> findings{};
  std::vector<Finding> pending{};
  std::vector<Gap> gaps{};
  bool has_tested_nothing = false;
};

// Marks what the baseline accepts and what lies past `fail_on`, and with `is_strict` makes every
// gap count. This comes first.
void apply_baseline(Results& results, const Baseline& baseline, bool is_strict,
                    Tier fail_on = Tier::kMisuse);

ExitStatus status_of(const Finding& finding);
ExitStatus status_of(const Gap& gap);
// A new finding goes before a gap.
ExitStatus status_of(const Results& results);

// Names each gap that counts and each pending failure, with the next step.
std::string why_no_pass(const Results& results);

}  // namespace tensorhound
