#include "campaign/calls/schedule.h"

#include <algorithm>
#include <cmath>

namespace tensorhound {
namespace {

// A shorter turn would go wholly into forking and setting up.
constexpr double kShortestTurnSeconds = 1;
constexpr double kShortestLaterTurnSeconds = 3;
constexpr double kLongestTurnSeconds = 60;
constexpr size_t kTurnsLeftPerApi = 2;

}  // namespace

Deadline Schedule::share_among(size_t turns) const {
  const size_t rounds = (turns + jobs_ - 1) / jobs_;
  return end_.within(
      std::max(kShortestTurnSeconds, end_.seconds_left() / static_cast<double>(rounds)));
}

std::optional<Schedule::Turn> Schedule::next() {
  std::unique_lock lock(mutex_);
  while (!end_.passed()) {
    if (started_.size() < apis_) {
      // By the run's whole time, or the last APIs would inherit what the first ones left.
      const Deadline deadline = fills_time_
                                    ? share_among(apis_ - started_.size()).within(equal_share_)
                                    : share_among(apis_ - started_.size());
      started_.emplace_back();
      return Turn{started_.size() - 1, 0, deadline};
    }
    if (!fills_time_) break;
    const auto ready =
        static_cast<size_t>(std::ranges::count(started_, State::kReady, &Started::state));
    if (ready > 0) {
      const auto best = std::ranges::max_element(started_, {}, [](const Started& api) {
        // Its past turns count against it, so that no API is left out for good.
        return std::pair(api.state == State::kReady,
                         std::sqrt(1 + api.yield) / static_cast<double>(api.lanes));
      });
      const double seconds = std::clamp(share_among(ready * kTurnsLeftPerApi).seconds_left(),
                                        kShortestLaterTurnSeconds, kLongestTurnSeconds);
      const Deadline deadline = apis_ == 1 ? end_ : end_.within(seconds);
      return Turn{static_cast<size_t>(best - started_.begin()), best->lanes++, deadline};
    }
    if (std::ranges::count(started_, State::kPreparing, &Started::state) == 0) break;
    changed_.wait_for(lock, std::chrono::milliseconds(100));
  }
  return std::nullopt;
}

void Schedule::set(size_t api, State state) {
  const std::scoped_lock lock(mutex_);
  started_[api].state = state;
  changed_.notify_all();
}

void Schedule::mark_ready(size_t api) { set(api, State::kReady); }
void Schedule::drop(size_t api) { set(api, State::kDropped); }

void Schedule::report_yield(size_t api, double yield) {
  const std::scoped_lock lock(mutex_);
  started_[api].yield = yield;
}

size_t Schedule::first_unstarted() const {
  const std::scoped_lock lock(mutex_);
  return started_.size();
}

}  // namespace tensorhound
