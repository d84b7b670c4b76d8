// Decides which agreements get a canary, and of which kind, so that they stay a small part of a
// run.
#pragma once

#include <map>

#include "campaign/events.h"
#include "triage/canary.h"

namespace tensorhound {

class CanaryKeeper {
 public:
  // Where the clock may not decide, the cost is counted in runs.
  CanaryKeeper(uint64_t seed, bool minds_the_clock)
      : random_(seed), minds_the_clock_(minds_the_clock) {}

  // Takes an agreement with its runs, and gives the canary that it got, if any. `so_far` are those
  // of its oracle. Where one `is_needed` to show that the judge can see, the cost does not count.
  Canaries offer(const Check& check, const Case& test, const TestContext& context,
                 const Recording& recording, const Canaries& so_far, bool is_needed,
                 const Deadline& deadline);

 private:
  bool can_afford(const Canaries& so_far) const;

  Random random_;
  bool minds_the_clock_;
  Stopwatch clock_;
  double seconds_ = 0;
  double runs_ = 0;
  double offered_runs_ = 0;
  std::map<std::string, std::vector<std::vector<Result>>> earlier_;  // by oracle
};

}  // namespace tensorhound
