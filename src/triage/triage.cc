#include "triage/triage.h"

#include <algorithm>

#include "store/script_guard.h"
#include "triage/control.h"
#include "triage/hang.h"
#include "triage/identity.h"
#include "triage/kernels.h"
#include "triage/replay.h"
#include "triage/script.h"
#include "triage/short_script.h"
#include "triage/shrinker.h"
#include "triage/write_up.h"

namespace tensorhound {
namespace {

constexpr double kSecondsPerBareTrial = 0.3;

// Shrinking must not trade a wrong number for a wrong dtype, or one crash for another.
std::string essence_of(const Failure& failure, const Program& program, const ApiDescription& api) {
  // Which layer of a model meets a fault first is chance.
  if (program.is_model()) return failure.got.error_type + std::to_string(failure.got.code);
  // Generated code has no lasting names, and what it overwrites ends in one signal or another.
  if (program.is_for_compilers && failure.got.status == Status::kSignalled) return "signal";
  if (failure.difference.aspect == Aspect::kFailure)
    return identify(failure.got, api.name, api.library).fingerprint;
  return std::to_string(static_cast<int>(failure.difference.aspect)) +
         mask_message(failure.got.message + failure.want.message);
}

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

Suspect shrunk(const Suspect& suspect, const TestContext& context, const TriageTime& time) {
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
  const bool may_batch = bare_calls > 0 && !check.tested.needs_fresh_process;
  const auto first_failing = [&](std::span<const Program> candidates) -> std::optional<size_t> {
    for (size_t index = 0; index < candidates.size() && !deadline.passed(); ++index) {
      Recording recording;
      if (may_batch)
        index += run_until_failure(candidates.subspan(index), check, context, deadline, recording);
      if (index == candidates.size()) break;
      const Verdict verdict =
          examine(check, check.case_of(candidates[index]), context, time.all, recording);
      const auto* failure = std::get_if<Failure>(&verdict);
      if (failure == nullptr || essence_of(*failure, candidates[index], context.api) != essence)
        continue;
      // A NaN among the inputs may be there by chance, and hide what the cause is.
      if (failure->difference.naive_cause != best.failure.difference.naive_cause &&
          !summarize_elements(best.test.program).has_nonfinite)
        continue;
      best.test.program = candidates[index];
      best.failure = *failure;
      return index;
    }
    return std::nullopt;
  };
  const bool can_tile = !context.api.library.dialect.tiled.empty();
  shrink(suspect.test.program, first_failing, deadline,
         can_tile && suspect.test.program.is_one_call() ? Polish::kNumbers : Polish::kNone);
  return best;
}

// Beyond the first run, in a fork. All forks have the same addresses, and these each have their
// own.
int new_interpreters_for(const Finding& finding) {
  const size_t bare_calls = finding.test->tested.bare_calls;
  if (bare_calls == 0) return 0;
  if (is_heap_corruption(finding) || bare_calls > 1) return 3;
  // Whether a stray address is mapped changes from one process to the next.
  return finding.symptom == "SIGSEGV" || finding.symptom == "SIGBUS" ? 1 : 0;
}

// In whole seconds, what a slow API needs to start.
int patience_of(const TestContext& context) {
  return static_cast<int>(std::ceil(context.executor.least_seconds_per_call()));
}

FindingState confirm(const Finding& finding, const Suspect& suspect, const TestContext& context,
                     const Deadline& deadline) {
  Executor& executor = context.executor;
  Finding trial = finding;
  const bool is_gauged = finding.kind == "hang" && !finding.is_of_a_model();
  if (is_gauged && finding.is_of_one_call() &&
      asks_for_many_repeats(finding.test->program.call_at(0)))
    return FindingState::kUnreproduced;
  if (is_gauged)
    trial.script = with_memory_gauge(write_script(
        finding, suspect, context.api,
        {.watchdog_seconds = seconds_to_be_a_hang(executor, deadline) + patience_of(context)}));
  // A model's script may set variables that its library reads as it is imported.
  const std::string imports = finding.is_of_a_model() ? "" : imports_ahead(context.api);
  for (int run = 0; run <= new_interpreters_for(finding); ++run) {
    const Outcome outcome = run_reproducer(trial, executor, deadline, run == 0 ? imports : "");
    if (is_gauged && kept_growing(outcome)) return FindingState::kUnreproduced;
    const FindingState state = state_shown_by(outcome, finding, executor, deadline);
    if (state != FindingState::kConfirmed) return state;
  }
  return FindingState::kConfirmed;
}

// Gives the finding its script and its state.
void settle(Finding& finding, const Suspect& suspect, const ScriptOptions& options,
            const TestContext& context, const Deadline& deadline) {
  if (finding.is_of_one_call() && !finding.got.empty())
    finding.test->kernels = kernels_behind(finding.test->program, context, deadline);
  if (auto script = proven_short_script(finding, suspect, options, context, deadline)) {
    finding.script = std::move(*script);
    finding.state = FindingState::kConfirmed;
    return;
  }
  finding.script = write_script(finding, suspect, context.api, options);
  finding.state = confirm(finding, suspect, context, deadline);
}

}  // namespace

Finding pending_finding(const Suspect& suspect, const TestContext& context) {
  Finding finding = write_up(suspect, context);
  finding.script = write_script(finding, suspect, context.api);
  return finding;
}

std::optional<Finding> triage(const Suspect& suspect, const TestContext& context,
                              const TriageTime& time, const Admission& admit) {
  const Suspect small = shrunk(suspect, context, time);
  Finding finding = pending_finding(small, context);
  if (!admit(small, finding)) return std::nullopt;
  const ScriptOptions options{
      .control = may_be_fixed_by_refusing(finding) ? find_control(context, time.all) : "",
      .watchdog_seconds = patience_of(context) > 1 ? 5 + patience_of(context) : 0};
  settle(finding, small, options, context, time.all);
  if (finding.state != FindingState::kUnreproduced ||
      case_to_text(small.test) == case_to_text(suspect.test))
    return finding;

  // Shrinking can leave a case that fails only just, or only in the worker's memory.
  Finding whole = write_up(suspect, context);
  if (whole.fingerprint != finding.fingerprint) return finding;
  settle(whole, suspect, options, context, time.all);
  return whole;
}

}  // namespace tensorhound
