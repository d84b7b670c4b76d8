// The work on one API in one job.
#pragma once

#include <optional>

#include "fuzz/subject.h"
#include "fuzz/watched_executor.h"

namespace tensorhound {

struct HuntOptions {
  uint64_t seed = 0;
  double invalid_share = 0.4;
  Search search = Search::kUnguided;
  bool is_repeatable = true;  // no choice may depend on how long a call took
};

// What the jobs of a run share.
struct HuntContext {
  const HuntOptions& options;
  Workspace& workspace;
  FindingLedger& ledger;
  CoverageMap& coverage;
  EventStream& events;
  // Searching and shrinking stop with the first. Confirming what was found may go on to the second.
  ConfirmationTime end;
};

class Hunt {
 public:
  Hunt(const Subject& subject, Executor& executor, const HuntContext& context,
       Steering steering = {})
      : subject_(subject), executor_(executor), context_(context), steering_(std::move(steering)) {}

  void resume_findings() { investigator_.resume(context_.end.all); }

  // For learning, so that the crashes which it meets are saved too.
  Executor& watched_executor() { return watched_; }

  // Lanes of one API get different calls. Returns the new places a second of the later half of the
  // turn, which tells what another turn would bring.
  double fuzz(size_t lane, const Deadline& deadline, std::optional<uint64_t> calls);
  // For the API's next turn.
  Steering take_steering() { return std::move(steering_); }

 private:
  void start_from_corpus(CallMix& mix, bool replays, const Deadline& deadline);

  const Subject& subject_;
  Executor& executor_;
  const HuntContext& context_;
  Investigator investigator_{subject_.description, executor_, context_.ledger};
  Steering steering_;
  Discoveries discoveries_{subject_, context_.coverage, context_.workspace};
  WatchedExecutor watched_{subject_.description,
                           executor_,
                           investigator_,
                           discoveries_,
                           steering_,
                           context_.events,
                           !context_.options.is_repeatable};
};

}  // namespace tensorhound
