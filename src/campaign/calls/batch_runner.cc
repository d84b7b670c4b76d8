#include "campaign/calls/batch_runner.h"

#include <algorithm>

#include "exec/outcome_kind.h"
#include "gen/sizes.h"
#include "gen/values.h"
#include "oracle/oracles.h"

namespace tensorhound {
namespace {

// For one run of a small case, in a worker that has run others.
constexpr double kPatienceSeconds = 0.5;
// For all the runs of one large case.
constexpr double kMostSecondsOfALargeCase = 4;
// What the engine itself spends on a trial.
constexpr double kSecondsOfJudging = 2e-5;
// Of the time that compiling took. Each class of values may get its turn for twice as long.
constexpr double kShareOfMoreValues = 0.4;
// Then the compiler most likely takes no call of this API.
constexpr int kRefusalsThatEndAPack = 3;

bool has_met_a_limit(const Recording& recording, const Library& library) {
  return std::ranges::any_of(recording, [&](const auto& run) {
    return !returned(run.second) && (run.second.status == Status::kTimedOut ||
                                     kind_of(run.second, library) == OutcomeKind::kTooCostly);
  });
}

const Mode& packed_mode_of(const Check& check) {
  return check.screen ? *check.screen : check.tested;
}

}  // namespace

void BatchRunner::give(Entry& entry, Call call) const {
  if (!context_.api.library.dialect.tiled.empty()) make_periodic(call);
  const Program program = program_of(call);
  entry.sample.call = std::move(call);
  entry.recording.clear();
  entry.cases.clear();
  for (const Check* check : entry.sample.checks) entry.cases.push_back(check->case_of(program));
}

void BatchRunner::settle(Entry& entry, std::span<const Trial> trials) {
  const Call& call = entry.sample.call;
  const double elements = call.largest_tensor();
  bool has_crashed = false;
  double seconds = 0;
  for (const Trial& trial : trials) {
    supply_.note(entry.sample, trial.check, trial.verdict);
    if (entry.sample.listener) entry.sample.listener(trial.check, trial.verdict);
    const double cost = is_repeatable_ ? 1 + (elements / kElementsOfALargeCall) : trial.seconds;
    supply_.sizes().charge(trial.check, elements, cost);
    seconds += cost;
    const auto* failure = std::get_if<Failure>(&trial.verdict);
    const auto* open = std::get_if<Inconclusive>(&trial.verdict);
    if (failure != nullptr && failure->difference.aspect == Aspect::kFailure)
      supply_.pool().note_death(trial.check, call);
    has_crashed |= open != nullptr && open->has_crashed;
    entry.is_settled |= failure != nullptr || has_crashed;
  }
  entry.has_compared |= std::ranges::any_of(trials, was_compared, &Trial::verdict);
  entry.is_settled |= !entry.has_compared;
  entry.sample.aim.reset();
  // Fuzzing has not seen this call, whose values or size are new, and is what reports a hang.
  if (has_crashed) {
    auto crash = suspect_in(crash_check({.bare_calls = 1}), entry.cases.front().program, context_,
                            deadline_);
    if (crash && crash->failure.got.status != Status::kTimedOut) scores_.add({std::move(*crash)});
  }
  if (!entry.recording.empty() && entry.recording.front().second.status == Status::kTimedOut &&
      elements < kElementsOfALargeCall)
    slow_calls_.push_back(call);
  if (lead_->tested.host == Host::kCompiler) return;
  supply_.sizes().note(elements, seconds, has_met_a_limit(entry.recording, context_.api.library));
  if (lead_->tested.host != Host::kMain || entry.recording.empty()) return;
  const double seconds_per_run = seconds / static_cast<double>(entry.recording.size());
  if (!context_.api.is_of_the_library)
    supply_.sizes().note_rows(rows_in(call), elements, seconds_per_run);
  supply_.sizes().note_width(width_of(call), seconds_per_run);
}

void BatchRunner::judge(std::span<Entry> entries, bool is_packed) {
  const Stopwatch clock;
  Deadline deadline = deadline_;
  std::vector<Trial> trials;
  for (Entry& entry : entries) {
    const bool is_large = entry.sample.call.largest_tensor() >= kElementsOfALargeCall;
    for (size_t index = 0; index < entry.cases.size(); ++index) {
      const Check& check = *entry.sample.checks[index];
      trials.push_back({check, entry.cases[index], entry.recording,
                        is_packed || check.screen ? &packed_mode_of(check) : nullptr});
      if (!is_patient_ && !is_large)
        trials.back().most_seconds = kPatienceSeconds + (100 * check.cost.seconds);
    }
    if (!is_patient_ && is_large)
      deadline = deadline.within(kMostSecondsOfALargeCase + (10 * lead_->cost.seconds) +
                                 context_.executor.least_seconds_per_call());
  }
  examine_all(trials, context_, deadline);

  double timed = 0;
  for (Trial& trial : trials) timed += trial.seconds += kSecondsOfJudging;
  const double scale = clock.seconds() / std::max(timed, kSecondsOfJudging);
  std::span<Trial> rest = trials;
  for (Entry& entry : entries) {
    for (Trial& trial : rest.first(entry.cases.size())) {
      trial.seconds *= scale;
      scores_.note(trial, !entry.has_compared, deadline_);
      BatchCost& cost = costs_[&trial.check];
      cost.seconds += trial.seconds;
      cost.has_compared |= was_compared(trial.verdict);
    }
    if (!entry.cases.empty()) settle(entry, rest.first(entry.cases.size()));
    rest = rest.subspan(entry.cases.size());
  }
}

void BatchRunner::record_trusted(std::span<Entry> entries) {
  std::vector<Observation> observations;
  for (const Entry& entry : entries) {
    if (!entry.cases.empty())
      observations.push_back({&entry.cases.front().program, {*lead_->trusted}});
  }
  if (observations.empty()) return;
  std::vector<Outcome> outcomes =
      context_.executor.observe_all(observations, context_.api, {deadline_, Cost().most_seconds});
  for (auto outcome = outcomes.begin(); Entry & entry : entries) {
    if (!entry.cases.empty()) entry.recording.emplace_back(*lead_->trusted, std::move(*outcome++));
  }
}

bool BatchRunner::record_packed(std::span<Entry> entries, const CallPack& pack) {
  const Mode& mode = packed_mode_of(*lead_);
  std::vector<Outcome> outcomes = pack.run(mode, context_, {deadline_, lead_->cost.most_seconds});
  for (size_t index = 0; index < outcomes.size(); ++index)
    entries[index].recording.emplace_back(mode, std::move(outcomes[index]));
  return !outcomes.empty();
}

void BatchRunner::run_more_values(std::span<Entry> entries, CallPack* pack, double first_seconds) {
  const Stopwatch clock;
  const size_t rounds = is_repeatable_
                            ? std::min(lead_->cost.values_per_shape, 2 * kValueClassNames.size())
                            : lead_->cost.values_per_shape;
  for (size_t round = 0; round + 1 < rounds && !deadline_.passed() &&
                         !std::ranges::all_of(entries, &Entry::is_settled);
       ++round) {
    const double share = kShareOfMoreValues * (round < kValueClassNames.size() ? 2 : 1);
    if (!is_repeatable_ && clock.seconds() > share * first_seconds) return;
    for (Entry& entry : entries) {
      entry.cases.clear();
      if (!entry.is_settled) give(entry, supply_.with_other_values(entry.first_call, round));
    }
    if (pack != nullptr) {
      record_trusted(entries);
      for (size_t index = 0; Entry & entry : entries) {
        if (!entry.cases.empty() &&
            !pack->replace(index, entry.cases.front().program, entry.recording.front().second))
          entry.cases.clear();
        ++index;
      }
      if (!record_packed(entries, *pack)) return find_what_spoils(entries);
    }
    judge(entries, pack != nullptr);
  }
}

// Their new values have made the pack fail.
void BatchRunner::find_what_spoils(std::span<Entry> entries) {
  has_more_values_ = false;
  const auto left_out = std::ranges::stable_partition(
      entries, [](const Entry& entry) { return !entry.cases.empty(); });
  const std::span<Entry> varied(entries.begin(), left_out.begin());
  run_packed(varied.first(varied.size() / 2));
  run_packed(varied.subspan(varied.size() / 2));
}

// Halving finds the calls that the compiler does not take.
void BatchRunner::run_packed(std::span<Entry> entries) {
  if (entries.empty() || refusals_in_a_row_ >= kRefusalsThatEndAPack || deadline_.passed()) return;
  const Stopwatch clock;
  CallPack pack;
  for (const Entry& entry : entries)
    pack.add(entry.cases.front().program, entry.recording.front().second);
  const bool is_packed = entries.size() > 1;
  costs_[lead_].nominal_seconds += lead_->cost.seconds;
  if (is_packed && !record_packed(entries, pack)) {
    run_packed(entries.first(entries.size() / 2));
    return run_packed(entries.subspan(entries.size() / 2));
  }
  judge(entries, is_packed);
  const Outcome* outcome = outcome_in(entries.front().recording, packed_mode_of(*lead_));
  const bool has_run = outcome != nullptr && returned(*outcome);
  refusals_in_a_row_ = has_run ? 0 : refusals_in_a_row_ + 1;
  if (has_run && has_more_values_)
    run_more_values(entries, is_packed ? &pack : nullptr, clock.seconds());
}

std::map<const Check*, BatchCost> BatchRunner::run(std::vector<Sample> samples) {
  const Stopwatch clock;
  lead_ = samples.front().checks.front();
  const bool is_packed = lead_->cost.calls_at_once > 1;
  std::vector<Entry> entries;
  entries.reserve(samples.size());
  for (Sample& sample : samples) {
    const double size =
        lead_->cost.values_per_shape > 1 ? 0 : sample.call.largest_tensor() / kElementsOfALargeCall;
    for (const Check* check : sample.checks) {
      ++costs_[check].samples;
      costs_[check].nominal_seconds += is_packed ? 0 : check->cost.seconds * (1 + size);
    }
    Entry& entry = entries.emplace_back(Entry{std::move(sample)});
    give(entry, entry.first_call);
  }
  if (is_packed) {
    record_trusted(entries);
    const auto refused = std::ranges::stable_partition(
        entries, [](const Entry& entry) { return returned(entry.recording.front().second); });
    judge(refused, false);
    run_packed({entries.begin(), refused.begin()});
    costs_[lead_].nominal_seconds = std::max(costs_[lead_].nominal_seconds, Cost().seconds);
  } else {
    judge(entries, false);
    run_more_values(entries, nullptr, clock.seconds());
  }
  return std::move(costs_);
}

}  // namespace tensorhound
