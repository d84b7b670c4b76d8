#include "triage/confirmation.h"

#include <algorithm>

#include "generate/drawer.h"
#include "oracle/verdict.h"
#include "rules/rule_file.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/control.h"
#include "triage/hang.h"
#include "triage/identity.h"
#include "triage/replay.h"
#include "triage/reproducer.h"
#include "triage/shrinker.h"

namespace tensorhound {
namespace {

constexpr size_t kRepeatsToExposeDamage = 100;
constexpr size_t kRepeatsToSpotDamage = 12;
constexpr double kSecondsPerShrinkTrial = 0.3;

// The first call that fails in a fresh process, with how.
std::optional<std::pair<size_t, Finding>> first_failure(std::span<const Call> calls,
                                                        const ApiDescription& api,
                                                        Executor& executor,
                                                        const Deadline& deadline) {
  executor.forget_state();
  const std::vector<Outcome> outcomes =
      run_until_death(calls, api.library, executor, {.deadline = deadline});
  if (outcomes.empty()) return std::nullopt;
  const Outcome& last = outcomes.back();
  // A null pointer from a failed allocation is our memory limit at work, not a bug.
  if (!is_finding(judge(last, api.library)) || last.allocation_had_failed) return std::nullopt;
  return std::pair(outcomes.size() - 1, identify(last, api.name, api.library));
}

std::vector<Call> each_repeated(std::span<const Call> calls, size_t repeats) {
  std::vector<Call> repeated;
  for (const Call& call : calls) repeated.insert(repeated.end(), repeats, call);
  return repeated;
}

class SameFailure {
 public:
  SameFailure(const Suspect& suspect, const ApiDescription& api, Executor& executor,
              const Deadline& deadline)
      : suspect_(suspect),
        api_(api),
        executor_(executor),
        limits_{.deadline = deadline,
                .seconds_per_call = kSecondsPerShrinkTrial,
                .stop_at_death = true} {}

  std::optional<size_t> operator()(const std::vector<Call>& candidates) const {
    // Candidates that share a process could be blamed for each other's damage.
    const bool may_share = suspect_.repeats == 1 && !is_heap_corruption(suspect_.finding);
    for (size_t next = 0; next < candidates.size() && !limits_.deadline.passed();) {
      if (!may_share) executor_.forget_state();
      const std::vector<Outcome> outcomes =
          may_share ? executor_.run(std::span(candidates).subspan(next), limits_)
                    : executor_.run(std::vector(suspect_.repeats, candidates[next]), limits_);
      const auto same = std::ranges::find_if(outcomes, [&](const Outcome& outcome) {
        return is_finding(judge(outcome, api_.library)) &&
               identify(outcome, api_.name, api_.library).fingerprint ==
                   suspect_.finding.fingerprint;
      });
      if (same != outcomes.end())
        return next + (may_share ? static_cast<size_t>(same - outcomes.begin()) : 0);
      next += may_share ? outcomes.size() : 1;
    }
    return std::nullopt;
  }

 private:
  const Suspect& suspect_;
  const ApiDescription& api_;
  Executor& executor_;
  RunLimits limits_;
};

int runs_to_trust(const Suspect& suspect) {
  const Finding& finding = suspect.finding;
  if (is_heap_corruption(finding) || suspect.repeats > 1) return 5;
  // Whether a stray address is mapped changes from one process to the next.
  return finding.symptom == "SIGSEGV" || finding.symptom == "SIGBUS" ? 4 : 1;
}

FindingState try_hang(const Suspect& suspect, const ApiDescription& api, Executor& executor,
                      const Deadline& deadline) {
  Finding trial = suspect.finding;
  trial.script = with_memory_gauge(write_script(
      trial, suspect.call, api, {.watchdog_seconds = seconds_to_be_a_hang(executor, deadline)}));
  const Outcome outcome = run_reproducer(trial, executor, deadline);
  return kept_growing(outcome) ? FindingState::kUnreproduced
                               : state_shown_by(outcome, suspect.finding, executor, deadline);
}

FindingState try_script(const Suspect& suspect, const ApiDescription& api, Executor& executor,
                        const Deadline& deadline) {
  if (suspect.finding.kind == "hang") return try_hang(suspect, api, executor, deadline);
  for (int run = runs_to_trust(suspect); run > 0; --run) {
    const FindingState state = state_shown_by_script(suspect.finding, executor, deadline);
    if (state != FindingState::kConfirmed) return state;
  }
  return FindingState::kConfirmed;
}

}  // namespace

// A check that the library lacks leaves no rule behind, so obeying the rules proves little about a
// call with extreme values.
std::string validity_of(const Call& call, const std::vector<RuleSet>& rules) {
  for (const RuleSet& set : rules) {
    if (!set.signature->is_same_overload(*call.signature)) continue;
    if (!set.accepts(call)) return "invalid";
    if (set.prefers(call) && is_ordinary(call) && has_common_types(call)) return "valid";
  }
  return "unknown";
}

std::string call_to_store(const Call& call) {
  return to_rule_file({{.signature = call.signature, .examples = {call}}});
}

std::vector<Outcome> run_until_death(std::span<const Call> calls, const Library& library,
                                     Executor& executor, RunLimits limits) {
  limits.stop_at_death = true;
  std::vector<Outcome> outcomes = executor.run(calls, limits);
  if (outcomes.size() < 2) return outcomes;
  Outcome& last = outcomes.back();
  Outcome silent = last;
  silent.message.clear();
  if (judge(last, library) != Verdict::kTooCostly || judge(silent, library) != Verdict::kCrash)
    return outcomes;
  // The output is that of the whole batch, so the words may be an earlier call's.
  executor.run(calls.first(outcomes.size() - 1), limits);
  const std::vector<Outcome> again = executor.run(calls.subspan(outcomes.size() - 1, 1), limits);
  if (!again.empty() && ended_the_process(again.front())) last.message = again.front().message;
  return outcomes;
}

Suspect make_suspect(Finding finding, const Call& call, const ApiDescription& api, size_t repeats,
                     const std::string& control) {
  finding.call = call_to_store(call);
  finding.script = write_script(finding, call, api, {.repeats = repeats, .control = control});
  return {std::move(finding), call, repeats};
}

Call stored_call(const Finding& finding) {
  const std::vector<RuleSet> sets =
      parse_rule_file(finding.call, "the call of finding " + finding.id);
  if (sets.empty() || sets.front().examples.empty()) {
    throw UserError("finding " + finding.id +
                    " has lost its call. Choose another workspace with --workspace.");
  }
  return sets.front().examples.front();
}

std::optional<Suspect> isolate(std::span<const Call> history, const ApiDescription& api,
                               Executor& executor, const Deadline& deadline) {
  if (auto alone = first_failure(history.last(1), api, executor, deadline)) {
    return make_suspect(std::move(alone->second), history.back(), api);
  }
  const auto spotted =
      first_failure(each_repeated(history, kRepeatsToSpotDamage), api, executor, deadline);
  if (!spotted) return std::nullopt;
  const Call& culprit = history[spotted->first / kRepeatsToSpotDamage];
  auto repeated =
      first_failure(std::vector(kRepeatsToExposeDamage, culprit), api, executor, deadline);
  if (!repeated || repeated->second.kind != "crash") return std::nullopt;
  return make_suspect(std::move(repeated->second), culprit, api,
                      repeated->first == 0 ? 1 : kRepeatsToExposeDamage);
}

Finding confirm(const Suspect& suspect, const ApiDescription& api,
                const std::vector<RuleSet>& rules, Executor& executor,
                const ConfirmationTime& time) {
  const Call small =
      shrink(suspect.call, SameFailure(suspect, api, executor, time.shrinking), time.shrinking);
  const std::string control = find_control(api, rules, executor, time.all);
  const auto tried = [&](const Call& call) {
    Finding finding = suspect.finding;
    finding.input = validity_of(call, rules);
    Suspect written = make_suspect(std::move(finding), call, api, suspect.repeats, control);
    written.finding.state = try_script(written, api, executor, time.all);
    return written.finding;
  };
  const Finding finding = tried(small);
  // Shrinking can leave a call that fails only just, or only in the worker's memory.
  const bool was_too_small =
      finding.state == FindingState::kUnreproduced && small.arguments != suspect.call.arguments;
  return was_too_small ? tried(suspect.call) : finding;
}

FindingState state_shown_by_script(const Finding& finding, Executor& executor,
                                   const Deadline& deadline) {
  return state_shown_by(run_reproducer(finding, executor, deadline), finding, executor, deadline);
}

}  // namespace tensorhound
