// Hands the failures of one API's calls to the triage queue, each with the way to look into it.
#pragma once

#include <functional>
#include <memory>

#include "campaign/triage_queue.h"

namespace tensorhound {

class FailureReporter {
 public:
  // A failure may wait beyond the API's turn, so `context` must own what it refers to.
  FailureReporter(std::function<TestContext()> context, std::function<double()> start_up_seconds,
                  TriageQueue& queue, const OracleOptions& oracles, double patience = 1)
      : context_(std::move(context)),
        start_up_seconds_(std::move(start_up_seconds)),
        queue_(queue),
        oracles_(oracles),
        patience_(patience) {}

  // For the last call of `history`, which crashed, hung or failed an assert. Returns its
  // fingerprint.
  std::string report(const Outcome& outcome, std::span<const Call> history);

  // With `is_by_stand_in`, a pack or a screen has answered for the tested mode.
  void report(const Suspect& suspect, bool is_by_stand_in);

  // A call that asks for much work may only be slow. So of all that time out while a hang waits,
  // the one that asks for the least is tried.
  void note_timeout(const Call& call);

  // A failure of these very arguments is one that the user's code meets, at that FILE:LINE.
  using Callers = std::vector<std::pair<std::vector<Value>, std::string>>;
  void set_callers(Callers callers) { callers_ = std::move(callers); }

  // Takes up a finding that an earlier run has left.
  void resume(const Finding& stored, const Checks& checks, const Deadline& deadline);

 private:
  using History = std::shared_ptr<std::vector<Call>>;

  std::vector<std::string> callers_of(const Suspect& suspect) const;
  std::function<TestContext()> context_for(const Check& check) const;
  Investigation investigation_of(const Finding& seen, const History& history,
                                 const std::optional<Outcome>& outcome) const;
  Investigation investigation_of(const Finding& seen, const Check& check,
                                 const std::optional<Suspect>& suspect,
                                 bool is_by_stand_in = false) const;

  std::function<TestContext()> context_;  // its rules come only with learning
  std::function<double()> start_up_seconds_;
  TriageQueue& queue_;
  const OracleOptions& oracles_;
  double patience_;
  History of_hang_;
  Callers callers_;
};

}  // namespace tensorhound
