// The failures of one API in one job, from first sight to a confirmed script.
#pragma once

#include <deque>

#include "fuzz/finding_ledger.h"
#include "triage/confirmation.h"

namespace tensorhound {

class Investigator {
 public:
  Investigator(const ApiDescription& api, Executor& executor, FindingLedger& ledger)
      : api_(api), executor_(executor), ledger_(ledger) {}

  // Saves the failure of the last call of `history`, and queues it if it is news.
  void report(Finding finding, std::span<const Call> history);

  // Takes up what earlier runs left: finishes pending findings and checks that confirmed ones still
  // fail.
  void resume(const Deadline& deadline);

  // Confirms what is queued. Hangs take longest and matter least, so they can be left for later.
  void work(const std::vector<RuleSet>& rules, const ConfirmationTime& time, bool with_hangs);

 private:
  struct Case {
    Finding finding;
    std::vector<Call> history;
  };

  void investigate(const Case& open, const std::vector<RuleSet>& rules,
                   const ConfirmationTime& time);
  bool call_still_fails(const Finding& finding, const Deadline& deadline);

  const ApiDescription& api_;
  Executor& executor_;
  FindingLedger& ledger_;
  std::deque<Case> queue_;
};

}  // namespace tensorhound
