// A model is valid, so it must neither crash nor raise.

#include "exec/outcome_kind.h"
#include "oracle/model_oracles.h"
#include "oracle/oracles.h"

namespace tensorhound {

Check model_failure_check(const Setting& setting) {
  Check check = crash_check(setting.training());
  check.claim.subject = setting.name();
  check.claim.reason =
      "The model is valid, and the error is not of a kind that marks something as unsupported.";
  check.cost = setting.cost();
  check.judge = [crash = check.judge](Facts& facts) -> Verdict {
    if (kind_of(facts.got(), facts.api.library) != OutcomeKind::kRejected) return crash(facts);
    return Failure{{Aspect::kRaised}, facts.got()};
  };
  return check;
}

}  // namespace tensorhound
