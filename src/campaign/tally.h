// The totals of a run, added up from its events.
#pragma once

#include <map>

#include "campaign/events.h"

namespace tensorhound {

struct CallCount {
  uint64_t calls = 0;
  uint64_t accepted = 0;

  void add(const CallCount& other) {
    calls += other.calls;
    accepted += other.accepted;
  }
  double percent_accepted() const {
    return calls == 0 ? 0 : 100 * static_cast<double>(accepted) / static_cast<double>(calls);
  }
};

struct ClassifierTally {
  std::vector<std::string_view> models;  // by overload
  uint64_t calls;
  double seconds;
  Confusion fresh;
  Confusion hard;
};

struct ApiTally {
  std::string name;
  CallCount fuzzing{};
  CallCount meant_valid{};     // part of the above
  double seconds = 0;          // of fuzzing
  CoverageCount discovered{};  // that no other API had reached before
  uint64_t learning_calls = 0;
  size_t rules = 0;
  bool is_own_code = false;
  Provenance provenance{};
  std::optional<ClassifierTally> classifier{};
  Comparisons comparisons{};
  SweepSummary sweep{};  // of all runs on this release
  RecordedCounts recorded{};

  // These count the calls of learning too.
  bool has_accepted_a_call = false;
  struct Errors {
    std::string first;
    uint64_t count = 0;
  };
  std::map<std::string, Errors> errors{};  // by type, until a call is accepted

  // Empty if it was tested.
  std::string why_untested() const;
};

class Tally {
 public:
  void add(const Event& event);

  // In the order in which they started.
  const std::vector<ApiTally>& apis() const { return apis_; }
  const std::vector<ApiSkipped>& skipped() const { return skipped_; }
  const ApiTally& total() const { return total_; }
  const ProgramCounts& programs() const { return programs_; }
  size_t planned_apis() const { return planned_apis_; }
  std::vector<Finding> findings(FindingState state) const;

 private:
  ApiTally* find(const std::string& api);
  void add_classifier(const ClassifierTrained& taught);
  void add_rules(const RulesObtained& obtained);
  void add_calls(const CallsRan& ran);
  void add_comparisons(const ResultsCompared& compared);

  std::vector<ApiTally> apis_;
  std::vector<ApiSkipped> skipped_;
  ApiTally total_;
  ProgramCounts programs_;
  size_t planned_apis_ = 0;
  std::map<std::string, Finding> findings_;
};

// What a maintainer would look at first comes first.
void rank_findings(std::vector<Finding>& findings);

}  // namespace tensorhound
