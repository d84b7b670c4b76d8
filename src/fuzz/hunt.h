// The work on one API in one job.
#pragma once

#include <optional>

#include "classify/sieve.h"
#include "fuzz/inspection.h"
#include "fuzz/subject.h"
#include "fuzz/watched_executor.h"

namespace tensorhound {

struct HuntOptions {
  uint64_t seed = 0;
  double invalid_share = 0.4;
  Search search = Search::kUnguided;
  bool is_repeatable = true;  // no choice may depend on how long a call took
  OracleOptions oracles{};
};

// What a job remembers of an API between its turns.
struct Acquaintance {
  Steering steering{};
  Nature nature{};
  Sieve sieve{};
  bool has_tried_training = false;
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
  Hunt(const Subject& subject, Crew& crew, const HuntContext& context, Acquaintance& known)
      : subject_(subject), crew_(crew), executor_(crew.main()), context_(context), known_(known) {}

  void resume_findings() { investigator_.resume(context_.end.all); }

  // For learning, so that the crashes which it meets are saved too.
  Executor& watched_executor() { return watched_; }

  // Lanes of one API get different calls. Returns the new places a second of the later half of the
  // turn, which tells what another turn would bring.
  double fuzz(size_t lane, const Deadline& deadline, std::optional<uint64_t> calls);

 private:
  void start_from_corpus(CallMix& mix, bool replays, const Deadline& deadline);
  // Where the rules have turned out to be incomplete, and the turn has time for it.
  void train_if_wanted(const Deadline& deadline);
  void check_rules_against_returns();
  // Returns how many of the calls ran.
  uint64_t run_batch(CallMix& mix, uint64_t size, Inspection& inspection, const Deadline& deadline);

  const Subject& subject_;
  Crew& crew_;
  Executor& executor_;
  const HuntContext& context_;
  Acquaintance& known_;
  uint64_t batch_calls_ = 64;
  std::vector<Classifier> classifiers_;
  Investigator investigator_{subject_.description, executor_, context_.ledger};

  Discoveries discoveries_{subject_, context_.coverage, context_.workspace};
  WatchedExecutor watched_{subject_.description,
                           executor_,
                           investigator_,
                           discoveries_,
                           known_.steering,
                           context_.events,
                           !context_.options.is_repeatable};
};

}  // namespace tensorhound
