#include "campaign/calls/paced_executor.h"

#include <fmt/format.h>

#include <algorithm>

#include "gen/drawer.h"

namespace tensorhound {
namespace {

// Until a call has returned, a timeout may be a start-up and no hang. Each next call gets longer.
constexpr std::array kSecondsOfFirstCalls = {1.0, 4.0, 180.0};
constexpr double kPatienceInLongestCalls = 4;
constexpr double kLeastLongSeconds = 0.25;
constexpr double kSecondsOfADearStart = 2;
constexpr double kMostSecondsOfARejection = 0.0005;
constexpr double kLeastSlowSeconds = 0.003;

}  // namespace

double Pace::slow_seconds() const {
  const double each = (seconds - (kMostSecondsOfARejection * calls)) / std::max(1.0, accepted);
  return accepted >= 3 && each >= kLeastSlowSeconds ? each : 0;
}

double PacedExecutor::least_seconds_per_call() const {
  return options_.fixed_seconds > 0 ? options_.fixed_seconds
                                    : kPatienceInLongestCalls * pace_.longest_seconds;
}

RunLimits PacedExecutor::patient(RunLimits limits) const {
  limits.seconds_per_call = std::max({limits.seconds_per_call, least_seconds_per_call(),
                                      options_.fixed_seconds > 0 ? 0 : options_.compile_seconds});
  return limits;
}

std::vector<Outcome> PacedExecutor::run_and_measure(std::span<const Call> calls,
                                                    const RunLimits& limits) {
  const Stopwatch clock;
  std::vector<Outcome> outcomes = inner().run(calls, limits);
  double seconds = clock.seconds();
  for (size_t index = 0; index < outcomes.size(); ++index) {
    const Outcome& outcome = outcomes[index];
    if (outcome.status > Status::kRaised) seconds = 0;
    if (outcome.status > Status::kRaised || !is_ordinary(calls[index])) continue;
    pace_.has_returned |= returned(outcome);
    if (outcome.long_seconds <= std::max(kLeastLongSeconds, pace_.longest_seconds)) continue;
    pace_.longest_seconds = outcome.long_seconds;
    seconds = 0;
  }
  // A dry run does not compile, and so says nothing of calls that do.
  if (seconds == 0 || (limits.is_dry_run && options_.compile_seconds > 0)) return outcomes;
  pace_.seconds += seconds;
  pace_.calls += static_cast<double>(outcomes.size());
  pace_.accepted += static_cast<double>(std::ranges::count_if(outcomes, returned));
  return outcomes;
}

std::vector<Outcome> PacedExecutor::run_first_calls(std::span<const Call> calls, RunLimits limits) {
  limits.stop_at_death = true;
  limits.seconds_per_call =
      std::max(limits.seconds_per_call, kSecondsOfFirstCalls.at(pace_.early_timeouts));
  if (pace_.early_timeouts > 0) {
    // Only one call, and a likely one, is worth such a wait.
    if (!is_ordinary(calls.front())) return {{.status = Status::kNotRun}};
    calls = calls.first(1);
    limits.deadline = options_.end;
  }
  const Stopwatch clock;
  std::vector<Outcome> outcomes = run_and_measure(calls, patient(limits));
  if (outcomes.empty() && pace_.early_timeouts > 0 && !Deadline::interrupted())
    events_.emit(Warned{fmt::format(
        "no call of {} has ended, and the last was stopped after {:.0f} s. If it has to compile "
        "first, give the run more --time",
        calls.front().signature->api, clock.seconds())});
  if (!outcomes.empty() && outcomes.back().status == Status::kTimedOut && !pace_.has_returned &&
      ++pace_.early_timeouts < kSecondsOfFirstCalls.size())
    outcomes.back() = {.status = Status::kNotRun};
  return outcomes;
}

std::vector<Outcome> PacedExecutor::run(std::span<const Call> calls, const RunLimits& limits) {
  if (!options_.adapts) return inner().run(calls, patient(limits));
  std::vector<Outcome> outcomes;
  while (outcomes.size() < calls.size() && !limits.deadline.passed()) {
    const std::span<const Call> rest = calls.subspan(outcomes.size());
    const bool is_early = !pace_.has_returned && options_.fixed_seconds == 0 &&
                          pace_.early_timeouts < kSecondsOfFirstCalls.size();
    std::vector<Outcome> more =
        is_early ? run_first_calls(rest, limits) : run_and_measure(rest, patient(limits));
    if (more.empty()) break;
    std::ranges::move(more, std::back_inserter(outcomes));
    if (limits.stop_at_death && ended_the_process(outcomes.back())) break;
  }
  return outcomes;
}

std::vector<Outcome> PacedExecutor::observe_all(std::span<const Observation> observations,
                                                const ApiDescription& api,
                                                const RunLimits& limits) {
  return inner().observe_all(observations, api, patient(limits));
}

void PacedExecutor::forget_state() {
  if (pace_.longest_seconds < kSecondsOfADearStart) inner().forget_state();
}

}  // namespace tensorhound
