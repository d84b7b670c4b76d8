#include "campaign/finding_ledger.h"

#include <algorithm>

#include "store/fingerprint.h"
#include "store/migrations/fingerprint_v1.h"
#include "store/needs.h"

namespace tensorhound {
namespace {

constexpr uint64_t kGrowthOfIntervals = 2;
// Looking into a hang takes as long as a dozen calls that time out.
constexpr uint64_t kGrowthOfIntervalsOfHangs = 16;

// Code for complex or whole numbers, or for views, is often apart from the rest. These oracles see
// all of it in one check, so such a finding says nothing of a failure on other input.
bool needs_unusual_input(const Finding& finding) {
  return (finding.oracle == "independent" || finding.oracle == "backend" ||
          finding.oracle == "state") &&
         std::ranges::any_of(finding.needs, [](const std::string& need) {
           return need == "complex" || need == "integer" || need == "view";
         });
}

bool keeps_its_needs(const Finding& finding, const Baseline& baseline) {
  return is_a_wrong_conversion(finding) || needs_unusual_input(finding) || baseline.holds(finding);
}

}  // namespace

FindingLedger::FindingLedger(Workspace& workspace, EventStream& events, Baseline baseline)
    : workspace_(workspace), events_(events), baseline_(std::move(baseline)) {
  for (const Finding& finding : workspace.findings())
    entries_[finding.fingerprint] = {.stored = finding, .was_announced = true};
}

FindingLedger::Entry& FindingLedger::sighted(const std::string& fingerprint,
                                             const std::string& api) {
  Entry& entry = entries_[fingerprint];
  if (entry.stored && std::ranges::find(entry.apis, api) == entry.apis.end()) {
    entry.apis.push_back(api);
    workspace_.add_sighting(fingerprint, api);
  }
  return entry;
}

// The failures of one run are of one version of the code, so a new finding stands for all of them.
bool FindingLedger::may_widen(const Entry& entry) const {
  return entry.is_new && !keeps_its_needs(*entry.stored, baseline_);
}

void FindingLedger::identify(Finding& seen) {
  if (!seen.is_of_one_call() && !is_a_wrong_conversion(seen)) return;
  // A migrated finding has no severity, and so stands for both.
  if (const auto old = entries_.find(migrated_fingerprint(seen));
      seen.is_of_one_call() && !seen.got.empty() && old != entries_.end() && old->second.stored &&
      old->second.stored->severity.empty())
    seen.fingerprint = old->first;
  if (!is_told_by_its_input(seen)) return;

  const std::string family(family_of(seen.fingerprint));
  const auto unmet_need_of = [&](const Entry& entry) {
    // An alias has other names for its parameters.
    return entry.stored->api == seen.api && !may_widen(entry)
               ? first_unmet(entry.stored->needs, seen.needs)
               : "";
  };
  for (auto each = entries_.lower_bound(family);
       each != entries_.end() && each->first.starts_with(family); ++each) {
    if (family_of(each->first) != family || !each->second.is_confirmed()) continue;
    if (unmet_need_of(each->second).empty() ||
        (baseline_.holds(seen) && baseline_.holds(*each->second.stored))) {
      seen.fingerprint = each->first;
      return;
    }
  }
  while (entries_[seen.fingerprint].is_confirmed())
    set_apart(seen, unmet_need_of(entries_[seen.fingerprint]));
}

// Only one of the failures that look alike is shrunk, but the lines of them all are its finding's.
void FindingLedger::add_lines(Entry& entry, const std::vector<std::string>& called_at) {
  const size_t before = entry.called_at.size();
  for (const std::string& line : called_at) {
    if (std::ranges::count(entry.called_at, line) == 0) entry.called_at.push_back(line);
  }
  if (entry.called_at.size() == before) return;
  if (!entry.shrinks_to.empty()) {
    add_lines(entries_[entry.shrinks_to], called_at);
  } else if (entry.is_confirmed() && !entry.stored->called_at.empty()) {
    store(entry, *entry.stored, /*is_provisional=*/true);
  }
}

bool FindingLedger::covers(Entry& entry, const Finding& seen) {
  add_lines(entry, seen.called_at);
  entry.common = common_needs(entry.common.value_or(seen.needs), seen.needs);
  if (!entry.stands_for(seen)) return false;
  Finding known = *entry.stored;
  if (may_widen(entry)) known.needs = common_needs(known.needs, *entry.common);
  const bool is_first_call = known.called_at.empty() && !entry.called_at.empty();
  if (!entry.was_reported || known.needs != entry.stored->needs || is_first_call)
    store(entry, known);
  return true;
}

bool FindingLedger::admit(Finding& small, const Finding& seen) {
  const std::scoped_lock lock(mutex_);
  identify(small);
  if (!seen.called_at.empty()) {
    Entry& first = entries_[seen.fingerprint];
    small.called_at = first.called_at.empty() ? seen.called_at : first.called_at;
    if (small.fingerprint != seen.fingerprint) {
      first.shrinks_to = small.fingerprint;
      first.called_at.clear();
    }
  }
  Entry& entry = sighted(small.fingerprint, small.api);
  if (covers(entry, small) || entry.is_being_confirmed) return false;
  entry.is_claimed = entry.is_being_confirmed = entry.is_unexplained = true;
  store(entry, small, entry.was_announced && entry.was_reported);
  return true;
}

bool FindingLedger::is_confirmed(const std::string& fingerprint) {
  const std::scoped_lock lock(mutex_);
  const Entry& entry = entries_[fingerprint];
  return entry.is_confirmed() && !entry.stored->is_unchecked;
}

bool FindingLedger::is_covered(const Finding& seen) {
  const std::scoped_lock lock(mutex_);
  return entries_[seen.fingerprint].stands_for(seen);
}

bool FindingLedger::claim(Finding& seen) {
  const std::scoped_lock lock(mutex_);
  identify(seen);
  Entry& entry = sighted(seen.fingerprint, seen.api);
  if (covers(entry, seen) || entry.is_claimed) return false;
  if (++entry.sightings < entry.next_look) return false;
  entry.next_look =
      entry.sightings * (seen.kind == "hang" ? kGrowthOfIntervalsOfHangs : kGrowthOfIntervals);
  return entry.is_claimed = true;
}

bool FindingLedger::claim_stored(const Finding& stored, const std::string& api) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = sighted(stored.fingerprint, api);
  if (!stored.is_open() || entry.is_claimed || entry.was_reported) return false;
  return entry.is_claimed = true;
}

void FindingLedger::store(Entry& entry, Finding finding, bool is_provisional) {
  if (!entry.called_at.empty() && entry.shrinks_to.empty()) finding.called_at = entry.called_at;
  if (entry.stored && !entry.stored->is_open()) entry.closed = entry.stored;
  const bool stays_unchecked =
      entry.is_confirmed() && entry.stored->is_unchecked && !finding.is_settled();
  entry.stored = workspace_.save(std::move(finding));
  entry.stored->is_unchecked |= stays_unchecked;
  entry.was_reported = true;
  entry.was_announced |= !is_provisional;
  events_.emit(FindingUpdated{*entry.stored, is_provisional});
}

void FindingLedger::note(const Finding& seen, bool is_provisional) {
  const std::scoped_lock lock(mutex_);
  store(entries_[seen.fingerprint], seen, is_provisional);
}

void FindingLedger::record(Finding finding) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_[finding.fingerprint];
  entry.is_claimed = entry.is_being_confirmed = false;
  entry.is_unexplained = finding.state == FindingState::kPending;
  if (finding.state == FindingState::kConfirmed && !entry.is_confirmed()) {
    entry.is_new = true;
    if (entry.common && !keeps_its_needs(finding, baseline_))
      finding.needs = common_needs(finding.needs, *entry.common);
  }
  store(entry, std::move(finding));
}

void FindingLedger::withdraw(const std::string& fingerprint) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_[fingerprint];
  entry.is_claimed = entry.is_being_confirmed;
  if (!entry.is_confirmed() && !entry.is_being_confirmed) entry.called_at.clear();
  if (entry.is_unexplained || !entry.stored || entry.stored->state != FindingState::kPending)
    return;
  Finding withdrawn = *entry.stored;
  withdrawn.state = FindingState::kUnreproduced;
  if (entry.was_announced)
    return store(entry, entry.closed.value_or(withdrawn), entry.closed.has_value());
  workspace_.withdraw(fingerprint);
  entry.stored.reset();
  entry.apis.clear();
  events_.emit(FindingWithdrawn{fingerprint});
}

}  // namespace tensorhound
