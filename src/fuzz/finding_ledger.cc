#include "fuzz/finding_ledger.h"

#include <algorithm>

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

void FindingLedger::record(const Finding& finding) {
  workspace_.save(finding);
  events_.emit(FindingUpdated{finding});
  const std::scoped_lock lock(mutex_);
  // Another try at a hang would cost too long, for what is likely just another slow call.
  Entry& entry = entries_[finding.fingerprint];
  entry.is_open = entry.claims < kMostClaims &&
                  (finding.state == FindingState::kFixed ||
                   (finding.state == FindingState::kUnreproduced && finding.kind != "hang"));
}

}  // namespace tensorhound
