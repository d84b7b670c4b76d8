#include "triage/isolation.h"

#include "exec/outcome_kind.h"
#include "oracle/oracles.h"

namespace tensorhound {
namespace {

constexpr size_t kRepeatsToExposeDamage = 100;
constexpr size_t kRepeatsToSpotDamage = 12;

// The outcomes up to the last call, if that one fails in a fresh process; else none.
std::vector<Outcome> until_failure(std::span<const Call> calls, size_t repeats,
                                   const TestContext& context, const Deadline& deadline) {
  std::vector<Call> repeated;
  for (const Call& call : calls) repeated.insert(repeated.end(), repeats, call);
  context.executor.forget_state();
  std::vector<Outcome> outcomes =
      run_until_death(repeated, context.api.library, context.executor, {deadline});
  if (outcomes.empty()) return outcomes;
  const Suspect last = crash_suspect(repeated[outcomes.size() - 1], outcomes.back());
  Recording recording = {{last.test.tested, outcomes.back()}};
  if (!is_failure(examine(last.check, last.test, context, deadline, recording))) outcomes.clear();
  return outcomes;
}

}  // namespace

Suspect crash_suspect(const Call& call, const Outcome& outcome, size_t repeats) {
  const Check check = crash_check({.bare_calls = repeats});
  return {check, check.case_of(program_of(call)), {{Aspect::kFailure}, outcome}};
}

std::optional<Suspect> isolate(std::span<const Call> history, const TestContext& context,
                               const Deadline& deadline) {
  if (const auto alone = until_failure(history.last(1), 1, context, deadline); !alone.empty())
    return crash_suspect(history.back(), alone.back());
  const std::vector<Outcome> spotted =
      until_failure(history, kRepeatsToSpotDamage, context, deadline);
  if (spotted.empty()) return std::nullopt;
  const auto culprit = history.subspan((spotted.size() - 1) / kRepeatsToSpotDamage, 1);
  const std::vector<Outcome> repeated =
      until_failure(culprit, kRepeatsToExposeDamage, context, deadline);
  if (repeated.empty() || kind_of(repeated.back(), context.api.library) != OutcomeKind::kCrash)
    return std::nullopt;
  return crash_suspect(culprit.front(), repeated.back(),
                       repeated.size() == 1 ? 1 : kRepeatsToExposeDamage);
}

}  // namespace tensorhound
