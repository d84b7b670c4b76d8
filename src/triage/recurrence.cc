#include "triage/recurrence.h"

#include <algorithm>

#include "exec/outcome_kind.h"
#include "triage/identity.h"

namespace tensorhound {
namespace {

constexpr int kEnoughFailures = 8;
constexpr int kMostTriesOfACase = 2000;
constexpr double kSecondsWhileSteady = 0.2;
constexpr double kSecondsOnceFlaky = 3;
constexpr int kLeastTriesOnceFlaky = 3;
constexpr double kChanceThatAScriptMisses = 1e-4;
constexpr double kMostSecondsOfLooping = 20;

bool is_measured(const Rate& rate, int runs, double seconds) {
  if (rate.failures >= kEnoughFailures || runs >= kMostTriesOfACase) return true;
  if (rate.failures > 0 && !rate.is_flaky()) return seconds > kSecondsWhileSteady;
  return runs >= kLeastTriesOnceFlaky && seconds > kSecondsOnceFlaky;
}

}  // namespace

size_t Recurrence::loops() const {
  if (!rate.is_flaky() && !needs_repeats) return 1;
  return static_cast<size_t>(
      std::max(2.0, std::min<double>(rate.tries_to_show(kChanceThatAScriptMisses),
                                     kMostSecondsOfLooping / seconds_per_try)));
}

Recurrence measure_recurrence(const Suspect& suspect, const TestContext& context,
                              const Deadline& deadline) {
  const Program& program = suspect.test.program;
  const std::string essence = essence_of(suspect.failure, program, context.api);
  const bool wants_numbers =
      suspect.failure.difference.is_in_numbers() && suspect.claim().kind != "memory";
  // Earlier calls may have damaged the process, or changed its settings.
  if (suspect.test.tested.host == Host::kMain) context.executor.forget_state();

  Recurrence seen{.needs_repeats = suspect.test.tested.bare_calls > 1};
  std::optional<std::vector<Result>> first_want;
  const Stopwatch clock;
  for (int runs = 0; !is_measured(seen.rate, runs, clock.seconds()) && !deadline.passed();) {
    Recording recording;
    const Verdict verdict = examine(suspect.check, suspect.test, context, deadline, recording);
    seen.seconds_per_try = clock.seconds() / ++runs;
    if (!was_compared(verdict)) continue;
    const auto* failure = std::get_if<Failure>(&verdict);
    const bool is_same =
        failure != nullptr && essence_of(*failure, program, context.api) == essence;
    seen.rate.add(is_same);
    if (is_same) seen.latest = *failure;
    const auto want =
        std::ranges::find(recording, suspect.test.trusted, &Recording::value_type::first);
    if (!wants_numbers || want == recording.end()) continue;
    if (!first_want) first_want = want->second.results;
    // An operator may also draw its random numbers once in a process.
    seen.has_varying_want =
        !are_identical(*first_want, want->second.results) ||
        (is_same && !are_identical(failure->want.results, suspect.failure.want.results));
    if (seen.has_varying_want) break;
  }
  return seen;
}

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

}  // namespace tensorhound
