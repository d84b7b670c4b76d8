#include "fuzz/hunt.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace tensorhound {
namespace {

constexpr uint64_t kBatchCalls = 256;
constexpr double kSecondsBetweenSavings = 5;
// Ends a --calls budget that steering would otherwise never let it spend.
constexpr uint64_t kMostGeneratedPerCall = 20;

}  // namespace

// Running the stored calls first shows which code is no news.
void Hunt::start_from_corpus(CallMix& mix, bool replays, const Deadline& deadline) {
  const std::vector<Call> calls = discoveries_.stored();
  if (replays)
    watched_.run(calls, std::vector(calls.size(), Intent::kWild), {.deadline = deadline});
  for (const Call& call : calls) mix.reward(call);
}

double Hunt::fuzz(size_t lane, const Deadline& deadline, std::optional<uint64_t> calls) {
  const ApiDescription& api = subject_.description;
  const HuntOptions& options = context_.options;
  CallMix mix(subject_.rules, subject_.declared, subject_.limits, options.invalid_share,
              stable_hash(fmt::format("{} {}", api.name, lane), options.seed), options.search);
  if (lane == 0 && !subject_.rules.empty() && !mix.can_make_valid_calls()) {
    context_.events.emit(
        Warned{fmt::format("no call of {} within --dtypes and --max-elements obeys its rules; "
                           "check that they do not contradict each other",
                           api.name)});
  }
  // A run that finds its rules in the workspace has not seen what learning saw.
  if (options.is_repeatable) watched_.forget_failures();
  watched_.restart_clock();
  // Learning may have damaged the process. A later turn starts in a new one anyway.
  if (lane == 0) executor_.forget_state();
  if (options.search == Search::kGuided) {
    std::vector<Call> from_learning = discoveries_.take();
    start_from_corpus(mix, lane == 0, deadline);
    discoveries_.take();
    for (Call& call : from_learning) mix.reward(std::move(call));
  }

  const Deadline first_half = deadline.within(deadline.seconds_left() / 2);
  uint64_t places_in_first_half = discoveries_.places();
  Stopwatch second_half;
  Stopwatch since_saving;
  uint64_t left = calls.value_or(std::numeric_limits<uint64_t>::max());
  for (uint64_t generated = 0; mix.can_make_calls() && left > 0 && !deadline.passed() &&
                               (!calls || generated / kMostGeneratedPerCall < *calls);) {
    std::vector<Call> batch;
    std::vector<Intent> intents;
    // Z3 alone would take seconds to fill one.
    const uint64_t size =
        std::min(left, options.search == Search::kSolverOnly ? kBatchCalls / 16 : kBatchCalls);
    for (; batch.size() < size; ++generated) {
      auto [call, intent] = mix.next();
      batch.push_back(std::move(call));
      intents.push_back(intent);
    }
    for (const Outcome& outcome : watched_.run(batch, intents, {.deadline = deadline})) {
      left -= outcome.status == Status::kNotRun ? 0 : 1;
    }
    for (Call& call : discoveries_.take()) mix.reward(std::move(call));
    if (since_saving.seconds() > kSecondsBetweenSavings) {
      discoveries_.save();
      since_saving = {};
    }
    if (!first_half.passed()) {
      places_in_first_half = discoveries_.places();
      second_half = {};
    }
    investigator_.work(subject_.rules, context_.end, /*with_hangs=*/false);
    watched_.restart_clock();
  }
  const double yield = static_cast<double>(discoveries_.places() - places_in_first_half) /
                       std::max(0.1, second_half.seconds());
  discoveries_.save();
  investigator_.work(subject_.rules, context_.end, /*with_hangs=*/true);
  return yield;
}

}  // namespace tensorhound
