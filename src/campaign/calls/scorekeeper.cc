#include "campaign/calls/scorekeeper.h"

#include <algorithm>

#include "ir/tier.h"

namespace tensorhound {
namespace {

constexpr double kRunsLostToATimeout = 1000;
// An API that has had so many without a telling one most likely takes no other input.
constexpr uint64_t kVerdictsOnAnyInput = 32;

}  // namespace

bool Scorekeeper::is_needed(const std::string& oracle) const {
  const auto has_seen = [&](const std::string& name) {
    return (so_far_.has_caught_a_canary(name) || made_.has_caught_a_canary(name)) &&
           (so_far_.verdicts_by_oracle.contains(name) || made_.verdicts_by_oracle.contains(name));
  };
  return oracles_.asks_for(oracle)
             ? !has_seen(oracle)
             : !has_seen(oracle) &&
                   std::ranges::none_of(
                       checks_, has_seen,
                       [](const Check& check) -> const std::string& { return check.claim.oracle; });
}

void Scorekeeper::plant_a_canary(const Trial& trial, bool may_insist, const Deadline& deadline) {
  const std::string& oracle = trial.check.claim.oracle;
  Canaries& made = made_.canaries[oracle];
  Canaries all = so_far_.canaries[oracle];
  all.add(made);
  const Stopwatch clock;
  made.add(canaries_.offer(trial.check, trial.test, context_, trial.recording, all,
                           may_insist && is_needed(oracle), deadline));
  made_.canary_seconds += clock.seconds();
}

void Scorekeeper::note(Trial& trial, bool has_first_values, const Deadline& deadline) {
  const Check& check = trial.check;
  Verdict& verdict = trial.verdict;
  CheckYield& yield = yields_[&check];
  if (check.claim.subject == "device" || check.claim.subject.starts_with(kConvertedSubject))
    support_.note(trial.test, verdict, trial.recording);
  const auto* failure = std::get_if<Failure>(&verdict);
  const bool has_raised = failure != nullptr && failure->difference.aspect == Aspect::kRaised;
  if (has_raised && !yield.account->has_worked && !check.scope.may_never_work)
    verdict = Inconclusive{kModeDoesNotRun};
  yield.account->has_worked |= was_compared(verdict) && !has_raised;

  // Any code agrees on empty results, and no canary fits into them.
  const Outcome* got = outcome_in(trial.recording, trial.test.tested);
  const bool is_evidence =
      (!check.demands.is_of_arguments || context_.api_traits.returns_nothing()) &&
      (got == nullptr || !has_only_empty_results(*got));
  const auto runs = static_cast<double>(std::max<size_t>(2, trial.runs));
  const bool has_timed_out =
      !trial.recording.empty() && trial.recording.front().second.status == Status::kTimedOut;
  yield.runs += runs + (has_timed_out ? kRunsLostToATimeout : 0);
  made_.by_oracle[check.claim.oracle] += was_compared(verdict) ? 1 : 0;
  if (const auto* open = std::get_if<Inconclusive>(&verdict)) {
    ++made_.inconclusive[open->reason];
    return;
  }
  ++made_.verdicts;
  made_.judged_seconds += trial.seconds;
  const auto counts = [&] {
    return so_far_.verdicts + made_.verdicts > kVerdictsOnAnyInput ||
           oracles_.is_for_recorded_calls || check.cost.values_per_shape > 1 ||
           is_telling(trial.test.program.call_at(0));
  };
  if (is_failure(verdict) || (is_evidence && counts()))
    ++made_.verdicts_by_oracle[check.claim.oracle];
  if (!check.claim.reference.empty()) ++made_.by_reference[check.claim.reference];
  if (failure == nullptr) {
    yield.fruitful_runs += runs;
    // One call whose results hide errors must not use up the tries.
    if (is_evidence) plant_a_canary(trial, has_first_values, deadline);
  } else if (failure->got.status != Status::kTimedOut) {
    has_seen_an_ordinary_failure_ |= rarity_of(trial.test.program.call_at(0)) == 0;
    add({{check, trial.test, *failure}, trial.stand_in != nullptr});
  }
}

Comparisons Scorekeeper::take_comparisons() {
  so_far_.add(made_);
  return std::exchange(made_, {});
}

std::vector<CaughtFailure> Scorekeeper::take_failures() {
  std::vector<std::pair<std::pair<int, double>, size_t>> order;
  for (const CaughtFailure& each : failures_) {
    const Call call = each.suspect.test.program.call_at(0);
    order.emplace_back(std::pair(rarity_of(call), call.largest_tensor()), order.size());
  }
  std::ranges::sort(order);
  std::vector<CaughtFailure> sorted;
  sorted.reserve(order.size());
  for (const auto& [key, index] : order) sorted.push_back(std::move(failures_[index]));
  failures_.clear();
  return sorted;
}

}  // namespace tensorhound
