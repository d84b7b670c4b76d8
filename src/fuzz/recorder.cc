#include "fuzz/recorder.h"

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
  const auto total_of = [&](const std::string& api) -> ApiTotal& {
    return added_.try_emplace(api, ApiTotal{api}).first->second;
  };
  if (const auto* ran = std::get_if<CallsRan>(&event)) {
    places_ += static_cast<int64_t>(ran->discovered.places());
    if (!ran->intents.empty()) {
      ApiTotal& total = total_of(ran->api);
      total.calls += std::ssize(ran->outcomes);
      total.valid_calls += std::ranges::count(ran->outcomes, Status::kReturned, &Outcome::status);
      total.seconds += ran->seconds;
    }
  } else if (const auto* compared = std::get_if<ResultsCompared>(&event)) {
    total_of(compared->api).seconds += compared->seconds;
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
  std::vector<ApiTotal> added;
  for (auto& [api, total] : std::exchange(added_, {})) added.push_back(std::move(total));
  workspace_.add_progress(added, std::exchange(since_saving_, {}).seconds(), places_);
}

}  // namespace tensorhound
