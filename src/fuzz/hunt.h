// The work on one API in one job: getting its rules, and fuzzing with them.
#pragma once

#include <optional>

#include "fuzz/watched_executor.h"

namespace tensorhound {

struct HuntOptions {
  uint64_t seed = 0;
  std::vector<DType> dtypes{};  // all of the library's where empty
  double max_elements = 4096;
  double invalid_share = 0.4;
  std::vector<RuleSet> user_rules{};  // replace the learned rules of the APIs that they name
  bool relearn = false;
  bool is_repeatable = true;  // no choice may depend on how long a call took
};

// An API as the campaign knows it. Only read once it has its rules.
struct Subject {
  ApiDescription description;
  std::vector<SignaturePtr> declared{};
  ValueLimits limits{};
  std::vector<RuleSet> rules{};
};

// Throws Untestable.
Subject make_subject(ApiDescription description, const HuntOptions& options,
                     bool allow_side_effects);

// What the jobs of a run share.
struct HuntContext {
  const HuntOptions& options;
  Workspace& workspace;
  FindingLedger& ledger;
  EventStream& events;
  // Searching and shrinking stop with the first. Confirming what was found may go on to the second.
  ConfirmationTime end;
};

class Hunt {
 public:
  Hunt(const Subject& subject, Executor& executor, const HuntContext& context)
      : subject_(subject), executor_(executor), context_(context) {}

  void resume_findings() { investigator_.resume(context_.end.all); }

  // From the user's file, else from the workspace, else learned and stored. Crashes that learning
  // meets are saved too.
  std::vector<RuleSet> obtain_rules(const Deadline& deadline);

  // Lanes of one API get different calls.
  void fuzz(size_t lane, const Deadline& deadline, std::optional<uint64_t> calls);

 private:
  std::string setting() const;
  std::vector<RuleSet> learn_rules(const Deadline& deadline, std::string& problem);

  const Subject& subject_;
  Executor& executor_;
  const HuntContext& context_;
  Investigator investigator_{subject_.description, executor_, context_.ledger};
  WatchedExecutor watched_{subject_.description, executor_, investigator_, context_.events,
                           !context_.options.is_repeatable};
};

}  // namespace tensorhound
