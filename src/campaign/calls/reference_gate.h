// Lets a user's kernel see only the calls that its reference accepts. A kernel often checks
// nothing, and may be far slower, so the reference is the better teacher of what is valid.
#pragma once

#include <cmath>
#include <set>

#include "campaign/calls/paced_executor.h"
#include "campaign/calls/refusal_log.h"
#include "learn/stated_rules.h"
#include "oracle/api_traits.h"

namespace tensorhound {

// The reference's outcome for each of the calls, as far as the limits allow.
std::vector<Outcome> outcomes_of_reference(const std::string& reference,
                                           std::span<const Call> calls, Executor& executor,
                                           RunLimits limits);

// For learning. A call that the reference rejects has that outcome, and one that is unlike the
// user's examples is rejected too.
class ReferenceGate : public ForwardingExecutor {
 public:
  // `plain` runs the reference, whose failures are no findings. The pace is null where no choice
  // may depend on the clock.
  ReferenceGate(Executor& kernel, Executor& plain, std::string reference, const Pace* pace,
                ApiTraits& traits)
      : ForwardingExecutor(kernel),
        plain_(plain),
        reference_(std::move(reference)),
        pace_(pace),
        traits_(traits) {}

  std::vector<Outcome> run(std::span<const Call> calls, const RunLimits& limits) override;

  std::vector<Outcome> outcomes_before_the_kernel(std::span<const Call> calls,
                                                  const RunLimits& limits);
  // Takes out the calls that it would reject without asking the kernel.
  void sift(std::vector<Call>& calls, const Deadline& deadline);
  RefusalLog& refusals() { return refusals_; }

 private:
  bool needs_the_kernel(const Call& call);
  bool is_too_slow(const Call& call) const;
  void learn_from(const Call& call, const Outcome& own, bool may_be_slow);

  Executor& plain_;
  std::string reference_;
  const Pace* pace_;
  ApiTraits& traits_;
  RefusalLog refusals_;
  StatedRules asserted_;
  std::set<std::string> accepted_traits_;
  double least_rows_ = HUGE_VAL;  // of a call that the kernel has accepted
};

}  // namespace tensorhound
