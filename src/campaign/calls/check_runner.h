// Puts the calls of one API, as fuzzing brings them, through the checks, and hands what fails to
// triage. Each check that applies gets a share of the time, which grows with its verdicts.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "campaign/calls/call_pool.h"
#include "campaign/calls/failure_reporter.h"
#include "campaign/calls/size_budget.h"
#include "campaign/calls/support_log.h"
#include "campaign/canary_keeper.h"

namespace tensorhound {

// What a job knows of one check. It outlasts an API's turn, since compiling takes longer than one.
struct CheckAccount {
  double credit = 0;  // in seconds; the check runs while this is above zero
  bool has_run = false;
  // It has got both modes to return. Until then, an error may be the set-up's.
  bool has_worked = false;
};

struct CheckAccounts {
  CanaryKeeper canaries;
  std::map<std::string, CheckAccount> by_check{};
  // The checks that need a worker of their own save up together for its start.
  std::map<Host, double> start_debts{};
};

// What one check has yielded for the current API.
struct CheckYield {
  CheckAccount* account = nullptr;
  double runs = 1;
  double fruitful_runs = 1;  // that led to a verdict; a failure that is already known is none
  bool applies = true;
  bool is_warm = false;

  double share() const { return 0.1 + (fruitful_runs / runs); }
};

struct CheckRunnerOptions {
  OracleOptions oracles{};
  bool is_repeatable = true;
  uint64_t seed = 0;
};

class CheckRunner {
 public:
  // `so_far` is what this job has compared of the API, and gains what this runner does.
  CheckRunner(const TestContext& context, const CheckRunnerOptions& options,
              CheckAccounts& accounts, Comparisons& so_far, Workspace& workspace,
              FailureReporter& failures);

  // Of a call, where the API is slow. It may only show once the first calls have been made.
  void set_slow_seconds(double seconds);
  bool has_checks() const { return !checks_.empty(); }
  void offer(const Call& call, const Outcome& outcome);
  // Spends what this much fuzzing has earned. `watched` stands in for the executor until triage.
  Comparisons work(double fuzzing_seconds, Executor& watched, const Deadline& turn,
                   const TriageTime& end);

  // Where a turn was too short for that, runs the checks that a pass cannot do without.
  Comparisons complete(Executor& watched, const Deadline& deadline);
  bool has_calls_with_elements() const { return pool_.has_calls_with_elements(); }

 private:
  bool is_needed(const std::string& oracle, const Comparisons& made) const;
  void survey_calls(const TestContext& watched, const Deadline& turn, const Deadline& deadline,
                    Comparisons& made);
  Verdict examine_in_time(const Check& check, const Case& test, const TestContext& watched,
                          const Deadline& deadline, Recording& recording);
  Verdict judge(const Check& check, const Case& test, const TestContext& watched,
                const Deadline& deadline, Comparisons& made);
  std::optional<Suspect> run(const Check& check, const Call& call, const TestContext& watched,
                             const Deadline& deadline, Comparisons& made);
  void charge(const Check& check, const Call& call, double seconds, bool has_compared,
              bool had_worked);
  std::optional<Call> choose(const Check& check);

  TestContext context_;
  CheckRunnerOptions options_;
  CheckAccounts& accounts_;
  Comparisons& so_far_;
  FailureReporter& failures_;
  Checks checks_;
  Random random_;
  CallPool pool_{context_, random_};
  SizeBudget sizes_;
  SupportLog support_;
  std::map<const Check*, CheckYield> yields_;
  size_t surveys_ = 0;
  double slow_seconds_ = 0;
  int timeouts_ = 0;
};

// Throws UserError if the device, the other install or the reference cannot be used.
void check_set_up(const ApiDescription& api, const OracleOptions& options, Executor& executor);

}  // namespace tensorhound
