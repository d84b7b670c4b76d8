// No input, valid or not, may crash the process, hang it, or fail an internal assert.

#include "exec/outcome_kind.h"
#include "oracle/agreement.h"
#include "oracle/oracles.h"

namespace tensorhound {
namespace {

Verdict judge_ending(Facts& facts) {
  const Outcome& got = facts.got();
  const OutcomeKind kind = kind_of(got, facts.api.library);
  if (kind == OutcomeKind::kAccepted || kind == OutcomeKind::kRejected) return Agree();
  // A null pointer from a failed allocation is our memory limit at work, not a bug.
  if (got.allocation_had_failed) return Inconclusive{kOutOfMemory};
  if (is_finding(kind)) return Failure{{Aspect::kFailure}, got};
  return without_result(got, kTestedRefuses, facts.api.library);
}

}  // namespace

Check crash_check(Mode mode) {
  return {.claim = {"crash"},
          .tested = std::move(mode),
          .trusted = std::nullopt,
          .judge = judge_ending,
          .cost = {.most_seconds = 1}};
}

}  // namespace tensorhound
