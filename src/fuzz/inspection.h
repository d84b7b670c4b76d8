// Puts the calls of one API, as fuzzing brings them, through the checks, and follows what those
// find to a confirmed script. Each check gets a fixed share of the time.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fuzz/crew.h"
#include "fuzz/finding_ledger.h"
#include "fuzz/subject.h"
#include "oracle/examiner.h"
#include "triage/confirmation.h"

namespace tensorhound {

struct InspectionOptions {
  OracleOptions oracles{};
  bool is_repeatable = true;
  uint64_t seed = 0;
};

class Inspection {
 public:
  // `main` stands in for the crew's main worker.
  Inspection(const Subject& subject, const InspectionOptions& options, Executor& main, Crew& crew,
             Nature& nature, FindingLedger& ledger);

  bool has_checks() const { return !checks_.empty(); }
  void offer(const Call& call, const Outcome& outcome);
  // Spends what this much fuzzing has earned.
  Comparisons work(double fuzzing_seconds, const Deadline& turn, const ConfirmationTime& end);

 private:
  std::optional<Call> choose(const Check& check);
  void run(const Check& check, Call call, const ConfirmationTime& end, Comparisons& made);
  Finding identified(const Discrepancy& seen, const Check& check, const Call& call) const;
  void investigate(const Check& check, Call call, Discrepancy seen, const ConfirmationTime& end);

  const Subject& subject_;
  InspectionOptions options_;
  Crew& crew_;
  Nature& nature_;
  FindingLedger& ledger_;
  Executor& main_;
  Examiner examiner_;
  std::vector<Check> checks_;
  Random random_;
  std::vector<Call> accepted_;
  std::vector<Call> rejected_;
  std::map<uint64_t, size_t> trials_by_kind_;
  std::set<std::string> investigated_;
  size_t surveys_ = 0;
};

}  // namespace tensorhound
