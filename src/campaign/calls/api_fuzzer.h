// The work on one API in one job.
#pragma once

#include <memory>
#include <optional>

#include "campaign/calls/check_runner.h"
#include "campaign/calls/example_runner.h"
#include "campaign/calls/own_work.h"
#include "campaign/calls/recorded_runner.h"
#include "campaign/calls/reference_gate.h"
#include "campaign/calls/watched_executor.h"
#include "campaign/subject.h"
#include "classify/sieve.h"
#include "exec/worker_pool.h"
#include "gen/rejection_filter.h"

namespace tensorhound {

struct FuzzOptions {
  uint64_t seed = 0;
  double invalid_share = 0.4;
  bool drops_repeated_rejections = true;  // in a guided search; the share then falls with time
  Search search = Search::kUnguided;
  bool is_repeatable = true;  // no choice may depend on how long a call took
  OracleOptions oracles{};
  double seconds_per_call = 0;  // the user's limit, if there is one
  bool stops_when_swept = false;
  bool demands_own_work = false;  // the API may not leave all of it to its reference
  bool keeps_ranks = false;       // those of its examples
  double patience_in_triage = 1;  // the share of the usual time that shrinking may take
};

// What a job remembers of an API between its turns.
struct ApiMemory {
  Steering steering{};
  ApiTraits traits{};
  Sieve sieve{};
  RejectionFilter rejections{};
  Pace pace{};
  Comparisons comparisons{};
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
  Job(Executor& main, const FuzzContext& context)
      : workers(main, context.options.oracles.against, context.options.oracles.device),
        accounts{{context.options.seed, !context.options.is_repeatable}},
        queue(context.ledger, workers, context.end, !context.options.is_repeatable) {}

  WorkerPool workers;
  CheckAccounts accounts;
  TriageQueue queue;
};

class ApiFuzzer {
 public:
  // Failures that wait in the job's queue share the subject and the memory.
  ApiFuzzer(const std::shared_ptr<const Subject>& subject, Job& job, const FuzzContext& context,
            const std::shared_ptr<ApiMemory>& known);

  // Finishes the pending findings of earlier runs, and checks that the confirmed ones still fail.
  void resume_findings();

  // Before learning, and so only against the reference. The other checks get them in the first
  // turn.
  // Gives the rules that follow from them, which calls are held to from now on.
  std::vector<std::string> try_examples(std::span<const DType> chosen, const Deadline& deadline);

  void with_recorded_runner(const std::function<void(RecordedRunner&)>& work);

  // For an API that has accepted no call. The rules say what the other install takes.
  void compare_refusals(std::span<const RuleSet> rules);
  bool has_seen_a_return() const { return watched_.has_seen_a_return(); }

  // For learning, so that the crashes which it meets are saved too.
  Executor& watched_executor() { return has_gate() ? static_cast<Executor&>(gate_) : watched_; }

  // Lanes of one API get different calls. The turn's clock stops for triage. Returns the news a
  // second of its later half, which tells what another turn would bring.
  double fuzz(size_t lane, Deadline deadline, std::optional<uint64_t> calls);

 private:
  TestContext test_context() {
    return {subject_.description, *executor_, known_.traits, subject_.rules};
  }
  bool has_gate() const {
    return !context_.options.oracles.reference.empty() && !subject_.description.is_of_the_library;
  }
  // Confirming may go on for so much longer where the API is slow to start.
  double start_up_seconds() const;
  TriageTime end() const;
  CheckRunner check_runner(OracleOptions oracles, size_t lane);
  void look_into_refusals(CheckRunner& checks);
  void look_for_own_work();
  bool has_done_enough(CheckRunner& checks) const;
  void start_from_corpus(CallMix& mix, bool replays, const Deadline& deadline);
  void start_from_real_calls(CallMix& mix, CheckRunner& checks, const Deadline& deadline);
  // Where the rules have turned out to be incomplete, and the turn has time for it.
  void train_if_wanted(const Deadline& deadline);
  void report_what_spoils_the_turn(CallMix& mix);
  void check_rules_against_returns();
  // A first turn goes into overtime for the few calls and comparisons that a pass needs.
  void complete(CallMix& mix, CheckRunner& checks, bool lacks_calls);
  uint64_t next_batch_size() const;
  void save(CheckRunner& checks);
  // New places, each oracle's first comparisons, and findings.
  double news() const;
  // Returns how many of the calls ran.
  uint64_t run_batch(CallMix& mix, uint64_t size, CheckRunner& checks, const Deadline& deadline);
  // Gives the checks the time that a batch of so many seconds has earned them.
  void compare_after(std::span<const Outcome> batch, double seconds, CheckRunner& checks,
                     const Deadline& deadline);

  const Subject& subject_;
  Job& job_;
  const FuzzContext& context_;
  ApiMemory& known_;
  std::shared_ptr<PacedExecutor> executor_;
  uint64_t batch_calls_ = 64;
  std::vector<Classifier> classifiers_;
  OwnWorkWatch own_work_;
  FailureReporter failures_;

  Discoveries discoveries_{subject_, context_.coverage, context_.workspace};
  WatchedExecutor watched_{subject_.description,
                           *executor_,
                           failures_,
                           discoveries_,
                           known_.steering,
                           context_.events,
                           !context_.options.is_repeatable};
  ReferenceGate gate_{watched_, job_.workers, context_.options.oracles.reference,
                      context_.options.is_repeatable ? nullptr : &known_.pace, known_.traits};
  ExampleRunner examples_{subject_,        known_.traits,
                          watched_,        has_gate() ? &gate_ : nullptr,
                          context_.events, context_.options.seed};
};

}  // namespace tensorhound
