// Shares the time for comparing among the checks of one API, and hands what fails to triage. Each
// check that applies gets a share, which grows with its verdicts and is larger while it sweeps.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "campaign/calls/batch_runner.h"
#include "campaign/calls/failure_reporter.h"

namespace tensorhound {

struct CheckRunnerOptions {
  OracleOptions oracles{};
  ValueLimits limits{};
  bool is_repeatable = true;
  bool is_first_turn = true;
  uint64_t seed = 0;
  double seconds_left = 0;  // of the run; 0 where the clock may not decide
  bool stops_when_swept = false;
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

  // Gives the call to each check that needs no worker of its own, or only to the reference's two of
  // its results and its inputs.
  enum class Reach : uint8_t { kPlainChecks, kEachCheck };
  Comparisons run_on(const Call& call, Reach reach, Executor& watched, const Deadline& deadline);
  // As one batch. The samples' checks are among checks().
  Comparisons run_as_they_are(std::vector<Sample> samples, Executor& watched,
                              const Deadline& deadline);
  const Checks& checks() const { return checks_; }
  // Of the checks that need no worker of their own, and those that were asked for.
  bool is_sweep_done();

  // Where a turn was too short for that, runs the checks that a pass cannot do without.
  Comparisons complete(Executor& watched, const Deadline& deadline);
  bool has_calls_with_elements() { return supply_.pool().has_calls_with_elements(); }
  SweepSummary save_sweep() { return supply_.save(); }

 private:
  using Quotas = std::vector<std::pair<const Check*, size_t>>;

  void doubt(const Call& call, const Outcome& error);
  void survey_calls(const TestContext& watched, const Deadline& turn, const Deadline& deadline);
  void earn(double fuzzing_seconds);
  bool is_at_hand(const Check& check) const;
  bool is_done(const Check& check);
  bool is_routine(const Check& check);
  size_t quota_of(const Check& check, const Deadline& end);
  std::vector<Sample> draw(Quotas quotas);
  void run(std::vector<Sample> samples, double drawing_seconds, const TestContext& watched,
           const Deadline& deadline);
  void draw_and_run(Quotas quotas, const TestContext& watched, const Deadline& turn,
                    const Deadline& end);
  void charge(const Check& check, const BatchCost& cost, double seconds, bool had_worked,
              bool is_of_a_large_case);

  TestContext context_;
  CheckRunnerOptions options_;
  CheckAccounts& accounts_;
  FailureReporter& failures_;
  Checks checks_;
  Random random_;
  CheckYields yields_;
  SampleSupply supply_;
  Scorekeeper scores_;
  std::vector<Sample> doubted_;  // rejected calls, whose errors may be accidents
  std::map<std::string, double> errors_met_;
  size_t surveys_ = 0;
  size_t rounds_ = 0;
  double unspent_seconds_ = 0;  // of fuzzing
  double slow_seconds_ = 0;
  int timeouts_ = 0;
};

}  // namespace tensorhound
