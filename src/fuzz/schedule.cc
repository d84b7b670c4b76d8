#include "fuzz/schedule.h"

#include <algorithm>

namespace tensorhound {
namespace {

// A shorter turn would go wholly into forking and setting up.
constexpr double kShortestTurnSeconds = 1;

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
      const Deadline deadline = share_among(apis_ - started_.size());
      started_.emplace_back();
      return Turn{started_.size() - 1, 0, deadline};
    }
    if (!fills_time_) break;
    const auto ready =
        static_cast<size_t>(std::ranges::count(started_, State::kReady, &Started::state));
    if (ready > 0) {
      const auto neediest = std::ranges::min_element(started_, {}, [](const Started& api) {
        return std::pair(api.state != State::kReady, api.lanes);
      });
      return Turn{static_cast<size_t>(neediest - started_.begin()), neediest->lanes++,
                  share_among(ready)};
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

size_t Schedule::first_unstarted() const {
  const std::scoped_lock lock(mutex_);
  return started_.size();
}

}  // namespace tensorhound
