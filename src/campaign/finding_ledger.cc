#include "campaign/finding_ledger.h"

#include <fmt/format.h>
#include <algorithm>

#include "store/fingerprint.h"
#include "triage/replay.h"

namespace tensorhound {
namespace {

constexpr int kMostClaims = 3;

}  // namespace

FindingLedger::Entry& FindingLedger::sighted(const std::string& fingerprint,
                                             const std::string& api) {
  Entry& entry = entries_[fingerprint];
  if (std::ranges::find(entry.apis, api) == entry.apis.end()) {
    entry.apis.push_back(api);
    workspace_.add_sighting(fingerprint, api);
  }
  return entry;
}

bool FindingLedger::is_open(const std::string& fingerprint, const std::string& api) {
  const std::scoped_lock lock(mutex_);
  return sighted(fingerprint, api).is_open;
}

bool FindingLedger::claim(const std::string& fingerprint, const std::string& api) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = sighted(fingerprint, api);
  if (!entry.is_open) return false;
  entry.is_open = false;
  ++entry.claims;
  return true;
}

bool FindingLedger::note(const Finding& finding) {
  const std::optional<Finding> stored = workspace_.finding(finding.fingerprint);
  const bool is_known = stored && stored->state == FindingState::kConfirmed;
  record(is_known ? *stored : finding);
  return !is_known;
}

// A migrated finding is stored under the name of its own API, and not that of an alias. It has no
// severity, and so stands for both.
std::string FindingLedger::fingerprint_for(const Finding& finding) const {
  if (!finding.is_of_one_call()) return finding.fingerprint;
  const std::string own = fingerprint_by_own_name(finding);
  const std::optional<Finding> stored =
      own == finding.fingerprint ? std::nullopt : workspace_.finding(own);
  return stored && stored->severity.empty() ? own : finding.fingerprint;
}

bool FindingLedger::admit(Finding& finding) {
  finding.fingerprint = fingerprint_for(finding);
  return claim(finding.fingerprint, finding.api) && note(finding);
}

void FindingLedger::recheck(Finding finding, Executor& executor, const Deadline& deadline) {
  if (finding.state == FindingState::kPending) {
    finding.state =
        state_shown_by(run_reproducer(finding, executor, deadline), finding, executor, deadline);
    return record(finding);
  }
  const Replay shown = replay(finding, workspace_, executor, deadline);
  if (shown.result == Replay::Answer::kFixed) finding.state = FindingState::kFixed;
  finding.is_unchecked = shown.result == Replay::Answer::kCannotTell;
  if (finding.is_unchecked && !deadline.passed()) {
    events_.emit(Warned{fmt::format(
        "cannot tell whether {0} is fixed ({1}), so it still counts. If its API is gone for good, "
        "run `tensorhound findings --mark-fixed {0}`",
        finding.id, shown.detail)});
  }
  record(finding);
}

void FindingLedger::record(const Finding& seen) {
  const Finding finding = workspace_.save(seen);
  events_.emit(FindingUpdated{finding});
  const std::scoped_lock lock(mutex_);
  // Another try at a hang would cost too long, for what is likely just another slow call.
  Entry& entry = entries_[finding.fingerprint];
  entry.is_open = entry.claims < kMostClaims &&
                  (finding.state == FindingState::kFixed ||
                   (finding.state == FindingState::kUnreproduced && finding.kind != "hang"));
}

}  // namespace tensorhound
