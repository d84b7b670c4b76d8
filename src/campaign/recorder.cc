#include "campaign/recorder.h"
#include "campaign/calls/gaps.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace tensorhound {
namespace {

// Short runs get a fine timeline, and long ones a small one.
constexpr double kLeastSecondsBetween = 1;
constexpr double kMostSecondsBetween = 30;

}  // namespace

void Recorder::hear(const Event& event) {
  tally_.add(event);
  const auto total_of = [&](const std::string& api) -> ApiTotal& {
    return added_.try_emplace(api, ApiTotal{api}).first->second;
  };
  if (const auto* ran = std::get_if<CallsRan>(&event)) {
    places_ += static_cast<int64_t>(ran->discovered.places());
    ApiTotal& total = total_of(ran->api);
    if (!ran->intents.empty()) {
      total.calls += std::ssize(ran->outcomes);
      total.valid_calls += std::ranges::count(ran->outcomes, Status::kReturned, &Outcome::status);
      total.seconds += ran->seconds;
    }
  } else if (const auto* compared = std::get_if<ResultsCompared>(&event)) {
    ApiTotal& total = total_of(compared->api);
    total.seconds += compared->seconds;
    total.verdicts += static_cast<int64_t>(compared->comparisons.verdicts);
    for (const auto& [reason, count] : compared->comparisons.inconclusive)
      total.inconclusive[reason] += count;
  } else if (std::holds_alternative<RunStarted>(event)) {
    // The end of the run replaces it.
    workspace_.replace_gaps(
        [](const std::string&) { return false; },
        {{kWholeFuzzRun, "end", "the last run did not reach its end; run it again"}});
  } else if (const auto* started = std::get_if<ApiStarted>(&event)) {
    total_of(started->api);
  } else if (const auto* skipped = std::get_if<ApiSkipped>(&event)) {
    total_of(skipped->api).skipped = skipped->reason;
  }
  if (since_saving_.seconds() >
      std::clamp(since_start_.seconds() / 20, kLeastSecondsBetween, kMostSecondsBetween))
    save();
}

void Recorder::save() {
  for (const ApiTally& api : tally_.apis()) {
    if (const auto total = added_.find(api.name); total != added_.end())
      total->second.untested = api.why_untested();
  }
  std::vector<ApiTotal> added;
  for (auto& [api, total] : std::exchange(added_, {})) added.push_back(std::move(total));
  workspace_.add_progress(added, std::exchange(since_saving_, {}).seconds(), places_);
}

}  // namespace tensorhound
