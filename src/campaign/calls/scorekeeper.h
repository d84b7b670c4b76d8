// Takes each verdict of one API's checks: counts it, plants a canary beside an agreement, and keeps
// what has failed for triage.
#pragma once

#include <vector>

#include "campaign/calls/check_accounts.h"
#include "campaign/calls/support_log.h"

namespace tensorhound {

struct CaughtFailure {
  Suspect suspect;
  // A pack or a screen has answered for the tested mode, which has yet to run on this call alone.
  bool is_by_stand_in = false;
};

class Scorekeeper {
 public:
  // `so_far` is what this job has compared of the API.
  Scorekeeper(const TestContext& context, const Checks& checks, const OracleOptions& oracles,
              CheckYields& yields, CanaryKeeper& canaries, Comparisons& so_far,
              Workspace& workspace)
      : context_(context),
        checks_(checks),
        oracles_(oracles),
        yields_(yields),
        canaries_(canaries),
        so_far_(so_far),
        support_(workspace, oracles.device.empty() ? oracles.compiler : oracles.device,
                 context.api.name) {}

  // May change the verdict.
  void note(Trial& trial, bool has_first_values, const Deadline& deadline);
  void add(CaughtFailure failure) { failures_.push_back(std::move(failure)); }
  bool has_seen_an_ordinary_failure() const { return has_seen_an_ordinary_failure_; }

  // The API needs one oracle that has shown that it can see, and each that the user has asked for.
  bool is_needed(const std::string& oracle) const;

  Comparisons& made() { return made_; }
  // These give what is new since the last time.
  Comparisons take_comparisons();
  // The mildest come first.
  std::vector<CaughtFailure> take_failures();

 private:
  void plant_a_canary(const Trial& trial, bool may_insist, const Deadline& deadline);

  TestContext context_;
  const Checks& checks_;
  const OracleOptions& oracles_;
  CheckYields& yields_;
  CanaryKeeper& canaries_;
  Comparisons& so_far_;
  SupportLog support_;
  Comparisons made_;
  bool has_seen_an_ordinary_failure_ = false;
  std::vector<CaughtFailure> failures_;
};

}  // namespace tensorhound
