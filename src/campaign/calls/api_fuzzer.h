// The work on one API in one job.
#pragma once

#include <optional>

#include "campaign/calls/check_runner.h"
#include "campaign/calls/watched_executor.h"
#include "campaign/subject.h"
#include "classify/sieve.h"
#include "exec/worker_pool.h"

namespace tensorhound {

struct FuzzOptions {
  uint64_t seed = 0;
  double invalid_share = 0.4;
  Search search = Search::kUnguided;
  bool is_repeatable = true;  // no choice may depend on how long a call took
  OracleOptions oracles{};
};

// What a job remembers of an API between its turns.
struct ApiMemory {
  Steering steering{};
  ApiTraits traits{};
  Sieve sieve{};
  bool has_tried_training = false;
};

// What the jobs of a run share.
struct FuzzContext {
  const FuzzOptions& options;
  Workspace& workspace;
  FindingLedger& ledger;
  CoverageMap& coverage;
  EventStream& events;
  // Searching and shrinking stop with the first. Confirming what was found may go on to the second.
  TriageTime end;
};

// What one job keeps from API to API.
struct Job {
  Job(Executor& main, const OracleOptions& oracles) : workers(main, oracles.against) {}

  WorkerPool workers;
  CheckAccounts accounts;
};

class ApiFuzzer {
 public:
  ApiFuzzer(const Subject& subject, Job& job, const FuzzContext& context, ApiMemory& known)
      : subject_(subject), job_(job), context_(context), known_(known) {}

  void resume_findings() { crashes_.resume(context_.end.all); }

  // For learning, so that the crashes which it meets are saved too.
  Executor& watched_executor() { return watched_; }

  // Lanes of one API get different calls. Returns the new places a second of the later half of the
  // turn, which tells what another turn would bring.
  double fuzz(size_t lane, const Deadline& deadline, std::optional<uint64_t> calls);

 private:
  TestContext test_context() {
    return {subject_.description, executor_, known_.traits, subject_.rules};
  }
  void start_from_corpus(CallMix& mix, bool replays, const Deadline& deadline);
  // Where the rules have turned out to be incomplete, and the turn has time for it.
  void train_if_wanted(const Deadline& deadline);
  void check_rules_against_returns();
  // Returns how many of the calls ran.
  uint64_t run_batch(CallMix& mix, uint64_t size, CheckRunner& checks, const Deadline& deadline);

  const Subject& subject_;
  Job& job_;
  Executor& executor_ = job_.workers;
  const FuzzContext& context_;
  ApiMemory& known_;
  uint64_t batch_calls_ = 64;
  std::vector<Classifier> classifiers_;
  CrashQueue crashes_{[this] { return test_context(); }, context_.ledger};

  Discoveries discoveries_{subject_, context_.coverage, context_.workspace};
  WatchedExecutor watched_{subject_.description,
                           executor_,
                           crashes_,
                           discoveries_,
                           known_.steering,
                           context_.events,
                           !context_.options.is_repeatable};
};

}  // namespace tensorhound
