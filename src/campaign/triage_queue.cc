#include "campaign/triage_queue.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "support/error.h"
#include "triage/replay.h"

namespace tensorhound {
namespace {

// The first findings are what a user is waiting for.
constexpr double kFreeSecondsOfTriage = 6;
constexpr double kShareOfTriage = 0.25;
// Where the rest of the run would be too short for those that wait.
constexpr double kShareOfTriageWhenBehind = 0.5;
constexpr double kHurriedShrinkSeconds = 1;

}  // namespace

void TriageQueue::enqueue(Waiting waiting) {
  const auto later = std::ranges::find_if(waiting_, [&](const Waiting& each) {
    return each.investigation.promise < waiting.investigation.promise;
  });
  waiting_.insert(later, std::move(waiting));
}

void TriageQueue::add(const Finding& seen, Investigation investigation) {
  ledger_.note(seen, /*is_provisional=*/!seen.fails_by_itself() || seen.is_of_a_model());
  enqueue({seen, std::move(investigation)});
}

void TriageQueue::resume(const Finding& stored, const std::string& api, const Deadline& deadline,
                         std::optional<Investigation> investigation,
                         const std::function<bool()>& still_fails) {
  if (!ledger_.claim_stored(stored, api)) return;
  if (stored.state == FindingState::kPending && investigation) {
    ledger_.note(stored);
    enqueue({stored, std::move(*investigation), true});
  } else if (stored.state == FindingState::kConfirmed && still_fails && still_fails()) {
    ledger_.record(stored);
  } else {
    recheck(stored, deadline);
  }
}

// Only proof closes a finding.
void TriageQueue::recheck(Finding finding, const Deadline& deadline) {
  const bool is_pending = finding.state == FindingState::kPending;
  const Replay shown = replay(finding, ledger_.workspace(), executor_, deadline);
  if (shown.result == Replay::Answer::kFails) finding.state = FindingState::kConfirmed;
  if (shown.result == Replay::Answer::kFixed)
    finding.state = is_pending ? FindingState::kUnreproduced : FindingState::kFixed;
  finding.is_unchecked = shown.result == Replay::Answer::kCannotTell;
  if (finding.is_unchecked && !deadline.passed()) {
    ledger_.events().emit(Warned{fmt::format(
        "cannot tell whether {0} is fixed ({1}), so it still counts. If its API is gone for good, "
        "run `tensorhound findings --mark-fixed {0}`",
        finding.id, shown.detail)});
  }
  ledger_.record(finding);
}

bool TriageQueue::has_time() const {
  if (!minds_the_clock_) return true;
  double backlog = 0;
  for (const Waiting& each : waiting_) backlog += each.investigation.expected_seconds;
  backlog *= (spent_ + kFreeSecondsOfTriage) / (expected_ + kFreeSecondsOfTriage);
  const bool is_behind = 2 * backlog > end_.all.seconds_left();
  // What is left pending makes the run no pass, so near the end the search gives way.
  if (is_behind && 2 * end_.shrinking.seconds_left() < clock_.seconds()) return true;
  return spent_ < kFreeSecondsOfTriage +
                      ((is_behind ? kShareOfTriageWhenBehind : kShareOfTriage) * clock_.seconds());
}

void TriageQueue::look_into_first() {
  const Waiting next = std::move(waiting_.front());
  waiting_.pop_front();
  const Deadline all = end_.all.later_by(next.investigation.start_up_seconds);
  if (ledger_.is_covered(next.seen)) return ledger_.withdraw(next.seen.fingerprint);
  if (all.passed()) return;
  const Deadline shrinking =
      all.within(std::max(end_.shrinking.seconds_left(),
                          std::min(kHurriedShrinkSeconds,
                                   all.seconds_left() / static_cast<double>(4 + 4 * waiting()))));

  std::string claimed = next.seen.fingerprint;
  bool is_known = false;
  bool was_admitted = false;
  const Admit admit = [&](Finding& small) {
    is_known = !ledger_.admit(small, next.seen);
    if (is_known) return false;
    was_admitted = true;
    if (small.fingerprint != claimed) ledger_.withdraw(std::exchange(claimed, small.fingerprint));
    return true;
  };
  const Stopwatch clock;
  std::optional<Finding> finding;
  try {
    finding = next.investigation.run({shrinking, all}, admit);
  } catch (const Untestable&) {
    finding = ledger_.workspace().finding(claimed);
  }
  if (!finding) {
    // A control that the deadline has cut short explains nothing.
    if (is_known || !all.passed()) ledger_.withdraw(claimed);
  } else if (next.is_resumed && finding->state == FindingState::kPending && !was_admitted) {
    recheck(*finding, all);
  } else {
    confirmed_ += finding->state == FindingState::kConfirmed ? 1 : 0;
    ledger_.record(*finding);
  }
  spent_ += clock.seconds();
  expected_ += next.investigation.expected_seconds;
}

bool TriageQueue::is_due(const std::string& sign) { return std::has_single_bit(++signs_[sign]); }

void TriageQueue::work(bool is_end_of_turn) {
  while (!waiting_.empty() && !end_.shrinking.passed() && has_time() &&
         (is_end_of_turn || waiting_.front().investigation.promise >= 0))
    look_into_first();
}

size_t TriageQueue::finish() {
  size_t unexamined = 0;
  while (!waiting_.empty()) {
    unexamined += end_.all.passed() ? 1 : 0;
    look_into_first();
  }
  return unexamined;
}

}  // namespace tensorhound
