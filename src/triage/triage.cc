#include "triage/triage.h"

#include <algorithm>
#include <tuple>

#include "store/fingerprint.h"
#include "triage/confirmation.h"
#include "triage/identity.h"
#include "triage/needed_options.h"
#include "triage/recurrence.h"
#include "triage/script.h"
#include "triage/shrinker.h"
#include "triage/write_up.h"

namespace tensorhound {
namespace {

constexpr double kSecondsPerBareTrial = 0.3;
// A smaller case that is missed only leaves the script a little longer.
constexpr double kChanceToMissACandidate = 0.1;

// Bare calls that cannot harm each other run in one batch, up to the first that fails. Returns how
// many came before that one, which is in the recording.
size_t run_until_failure(std::span<const Program> candidates, const Check& check,
                         const TestContext& context, const Deadline& deadline,
                         Recording& recording) {
  const std::vector<Outcome> outcomes =
      context.executor.run(calls_of(candidates), {deadline, check.cost.most_seconds, true});
  const auto failed = std::ranges::find_if(outcomes, [&](const Outcome& outcome) {
    return ended_the_process(outcome) || is_finding(kind_of(outcome, context.api.library));
  });
  if (failed == outcomes.end()) return candidates.size();
  recording.emplace_back(check.tested, *failed);
  return static_cast<size_t>(failed - outcomes.begin());
}

// A failure on valid input would pass for one that only misuse brings about.
bool may_stand_for(const Program& candidate, const Program& best,
                   const std::optional<NeededOptions>& options, const TestContext& context) {
  return (!is_misuse(candidate, context) || is_misuse(best, context)) &&
         (!options || options->are_given_in(candidate));
}

// A NaN among the inputs may be there by chance, and hide what the cause is.
bool has_the_cause_of(const Suspect& known, const Failure& failure) {
  return failure.difference.naive_cause == known.failure.difference.naive_cause ||
         summarize_elements(known.test.program).has_nonfinite;
}

Polish polish_for(const Program& program, const TestContext& context) {
  const bool can_tile = !context.api.library.dialect.tiled.empty();
  return can_tile && program.is_one_call() ? Polish::kNumbers : Polish::kNone;
}

// Each candidate gets so many tries to fail.
Suspect shrunk(const Suspect& suspect, int tries, const TestContext& context,
               const TriageTime& time) {
  const Deadline& deadline = time.shrinking;
  Suspect best = suspect;
  Check check = suspect.check;
  const std::string essence = essence_of(suspect.failure, suspect.test.program, context.api);
  const size_t bare_calls = check.tested.bare_calls;
  if (bare_calls > 0) {
    check.cost.most_seconds = kSecondsPerBareTrial;
    check.tested.needs_fresh_process =
        bare_calls > 1 || is_heap_corruption(write_up(suspect, context));
  }
  const bool may_batch = bare_calls > 0 && !check.tested.needs_fresh_process && tries == 1;
  std::optional<NeededOptions> options;
  if (check.scope.seeks_variety && suspect.failure.difference.aspect <= Aspect::kShape)
    options.emplace(suspect, context, time.all);
  const auto first_disagreement = [&](const Case& test, Recording& recording) {
    Verdict verdict = examine(check, test, context, time.all, recording);
    for (int left = tries - 1;
         left > 0 && std::holds_alternative<Agree>(verdict) && !deadline.passed(); --left) {
      recording.clear();
      verdict = examine(check, test, context, time.all, recording);
    }
    return verdict;
  };
  const auto first_failing = [&](std::span<const Program> candidates) -> std::optional<size_t> {
    for (size_t index = 0; index < candidates.size() && !deadline.passed(); ++index) {
      Recording recording;
      if (may_batch)
        index += run_until_failure(candidates.subspan(index), check, context, deadline, recording);
      if (index == candidates.size()) break;
      if (!may_stand_for(candidates[index], best.test.program, options, context)) continue;
      const Case test = check.case_of(candidates[index]);
      const Verdict verdict = first_disagreement(test, recording);
      const auto* failure = std::get_if<Failure>(&verdict);
      if (failure == nullptr || essence_of(*failure, candidates[index], context.api) != essence)
        continue;
      if (!has_the_cause_of(best, *failure) ||
          (options && !options->are_needed_by(candidates[index])))
        continue;
      best.test.program = candidates[index];
      best.failure = *failure;
      return index;
    }
    return std::nullopt;
  };
  shrink(suspect.test.program, first_failing, deadline, polish_for(suspect.test.program, context));
  return best;
}

// These cost too long to try many times, or depend on addresses that only a script's runs vary.
bool is_tried_in_the_worker(const Suspect& suspect, const TestContext& context) {
  const Finding finding = write_up(suspect, context);
  return !finding.is_of_a_model() && finding.kind != "hang" && !is_heap_corruption(finding);
}

}  // namespace

std::optional<Finding> triage(const Suspect& suspect, const TestContext& context,
                              const TriageTime& time, const Admission& admit) {
  Suspect seen = suspect;
  Recurrence again{.rate = {1, 1}};
  if (is_tried_in_the_worker(seen, context)) again = measure_recurrence(seen, context, time.all);
  if (again.has_varying_want) return std::nullopt;
  if (again.latest) seen.failure = *again.latest;
  const bool has_recurred = again.rate.failures > 0;
  const int tries = again.rate.is_flaky() ? again.rate.tries_to_show(kChanceToMissACandidate) : 1;
  Suspect small = has_recurred ? shrunk(seen, tries, context, time) : seen;
  if (!has_recurred && again.rate.tries > 0) again.rate.add(true);  // when it was first seen

  const bool has_shrunk = case_to_text(small.test) != case_to_text(seen.test);
  Recurrence of_small = again;
  if (has_shrunk && tries > 1) of_small = measure_recurrence(small, context, time.all);
  if (of_small.has_varying_want) return std::nullopt;
  if (has_shrunk && of_small.rate.failures == 0) std::tie(small, of_small) = std::pair(seen, again);

  Finding finding = write_up(small, context);
  finding.script = write_script(finding, small, context.api);
  finding.rate = of_small.rate;
  if (!admit(small, finding)) return std::nullopt;
  confirm(finding, small, of_small.loops(), context, time.all);
  if (finding.state == FindingState::kConfirmed || time.all.passed() ||
      case_to_text(small.test) == case_to_text(seen.test))
    return finding;

  // Shrinking can leave a case that fails only just, or only in the worker's memory.
  Finding whole = write_up(seen, context);
  if (whole.fingerprint != family_of(finding.fingerprint)) return finding;
  std::tie(whole.fingerprint, whole.id, whole.rate) =
      std::tie(finding.fingerprint, finding.id, again.rate);
  confirm(whole, seen, again.loops(), context, time.all);
  return whole;
}

}  // namespace tensorhound
