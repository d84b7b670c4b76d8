// Decides which failures are news and which job looks into each, and keeps the workspace and the
// event stream in step. All jobs of a run share one.
#pragma once

#include <map>
#include <mutex>

#include "campaign/events.h"
#include "store/baseline.h"
#include "store/workspace.h"

namespace tensorhound {

class FindingLedger {
 public:
  FindingLedger(Workspace& workspace, EventStream& events, Baseline baseline = {});

  // Gives a failure the identity under which it is stored. True if the caller is now the one to
  // look into it, and must record() or withdraw() it.
  //
  // Only a confirmed finding covers later failures, and only those that are like its own. Failures
  // that keep leading to no such finding are looked into at growing intervals.
  bool claim(Finding& seen);

  // The same, for an open finding that an earlier run has stored.
  bool claim_stored(const Finding& stored, const std::string& api);

  // Stores a claimed failure as pending. It stays claimed. A provisional one is not announced,
  // since shrinking may change its identity.
  void note(const Finding& seen, bool is_provisional = false);

  // For a failure that has been shrunk, and may have another identity now. False if a confirmed
  // finding covers it, or another job is confirming it. Otherwise it is claimed and stored.
  bool admit(Finding& small, const Finding& seen);

  bool is_confirmed(const std::string& fingerprint);
  // Whether the confirmed finding with its fingerprint leaves nothing to learn from it.
  bool is_covered(const Finding& seen);

  // These end a claim: with what came of it, or because another finding or a control explains it.
  void record(Finding finding);
  void withdraw(const std::string& fingerprint);

  Workspace& workspace() const { return workspace_; }
  EventStream& events() const { return events_; }

 private:
  struct Entry {
    std::optional<Finding> stored{};
    std::optional<Finding> closed{};  // as it was before a pending one took its place
    std::vector<std::string> apis{};
    std::vector<std::string> called_at{};  // of its failures in this run
    std::string shrinks_to{};              // the fingerprint that a recorded call's failure has got
    std::optional<Needs> common{};         // to its failures in this run
    uint64_t sightings = 0;
    uint64_t next_look = 0;  // in sightings
    bool is_claimed = false;
    bool is_being_confirmed = false;
    bool is_unexplained = false;  // one of its failures is, so others do not clear it
    bool was_reported = false;    // by this run
    bool was_announced = false;   // to the user, by any run
    bool is_new = false;          // this run is the first to confirm it

    bool is_confirmed() const { return stored && stored->state == FindingState::kConfirmed; }
    // A finding that could not be checked is looked into anew, which gives it a script that works.
    // So is one that turns out to need only milder input.
    bool stands_for(const Finding& seen) const {
      return is_confirmed() && !stored->is_unchecked && tier_of(*stored) <= tier_of(seen);
    }
  };

  // All of these need the lock.
  void identify(Finding& seen);
  Entry& sighted(const std::string& fingerprint, const std::string& api);
  void store(Entry& entry, Finding finding, bool is_provisional = false);
  bool covers(Entry& entry, const Finding& seen);
  void add_lines(Entry& entry, const std::vector<std::string>& called_at);
  bool may_widen(const Entry& entry) const;

  Workspace& workspace_;
  EventStream& events_;
  Baseline baseline_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace tensorhound
