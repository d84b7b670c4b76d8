// The one queue for the failures of calls, programs and models. A failure is in the workspace from
// the moment that it is seen. It leaves as a confirmed finding, or because another finding or a
// control explains it. Anything else stays pending, and the next run takes it up.
//
// Each job has its own queue, which keeps triage to a share of that job's time.
#pragma once

#include <functional>
#include <list>

#include "campaign/finding_ledger.h"
#include "triage/triage.h"

namespace tensorhound {

// Hears of a shrunk finding, which may have another identity than the failure had. False if that
// finding is known, and so not worth confirming.
using Admit = std::function<bool(Finding&)>;

// What the campaign that saw a failure does about it.
struct Investigation {
  // Gives the finding in its new state, or nothing where the failure is explained. A stored finding
  // that no longer fails in the worker is given back as it is, and its script then decides.
  std::function<std::optional<Finding>(const TriageTime&, const Admit&)> run;
  double promise = 0;           // the highest goes first, and one below 0 only at a turn's end
  double expected_seconds = 2;  // to keep enough time for it
  double start_up_seconds = 0;  // for so long past the run's end it may go on
};

class TriageQueue {
 public:
  // The executor runs scripts. Where the clock may not decide, nothing waits for its share.
  TriageQueue(FindingLedger& ledger, Executor& executor, const TriageTime& end,
              bool minds_the_clock)
      : ledger_(ledger), executor_(executor), end_(end), minds_the_clock_(minds_the_clock) {}

  // Whether a failure is news. If so the caller must add() it, as this has named it.
  bool wants(Finding& seen) { return ledger_.claim(seen); }

  // For what is no failure yet, or is most likely a confirmed finding again. Signs of one kind are
  // due at growing intervals.
  bool is_due(const std::string& sign);

  // It needs its script by now.
  void add(const Finding& seen, Investigation investigation);

  // Takes up a finding that an earlier run has left open. A pending one is queued again where the
  // caller can investigate it. Otherwise `still_fails`, if given, and then its script decide.
  void resume(const Finding& stored, const std::string& api, const Deadline& deadline,
              std::optional<Investigation> investigation = std::nullopt,
              const std::function<bool()>& still_fails = {});

  // Looks into as many as its share of the time allows.
  void work(bool is_end_of_turn = false);

  // Looks into all, until the time is up. Returns for how many it was up.
  size_t finish();

  double seconds() const { return spent_; }
  size_t confirmed() const { return confirmed_; }
  size_t waiting() const { return waiting_.size(); }

 private:
  struct Waiting {
    Finding seen;
    Investigation investigation;
    bool is_resumed = false;
  };

  void enqueue(Waiting waiting);
  bool has_time() const;
  void look_into_first();
  void recheck(Finding finding, const Deadline& deadline);

  FindingLedger& ledger_;
  Executor& executor_;
  TriageTime end_;
  bool minds_the_clock_;
  std::list<Waiting> waiting_;  // by promise
  std::map<std::string, uint64_t> signs_;
  Stopwatch clock_;
  double spent_ = 0;
  double expected_ = 0;  // of what has been spent
  size_t confirmed_ = 0;
};

}  // namespace tensorhound
