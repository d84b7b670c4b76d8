// The one stream of events. A campaign knows no output: displays and reports listen here.
#pragma once

#include <functional>
#include <mutex>
#include <span>
#include <variant>

#include "campaign/subject.h"
#include "classify/training.h"
#include "exec/coverage/coverage_map.h"
#include "exec/outcome.h"
#include "gen/call_mix.h"
#include "gen/programs/program_sweep.h"
#include "ir/sweep_record.h"
#include "learn/consultation.h"
#include "oracle/verdict.h"
#include "store/finding.h"

namespace tensorhound {

struct RunStarted {
  size_t apis;
};
struct ApiStarted {
  std::string api;
};
struct ApiSkipped {
  std::string api;
  std::string reason;
  bool is_excluded = false;  // by the user
  bool is_own_code = false;
  bool had_no_turn = false;
  bool is_missing = false;
};
struct Provenance {
  std::string source{};  // "file", "workspace", "shipped" or "learned"
  double seconds = 0;
  bool was_cut_short = false;
  std::string problem{};  // why there are no rules
  Contribution from_model{};
};

struct RulesObtained {
  const Subject& subject;
  Provenance provenance;
};
struct ClassifierTrained {
  std::string api;
  const Trained& trained;
};

struct CallsRan {
  std::string api;
  std::span<const Call> calls;
  std::span<const Outcome> outcomes;
  std::span<const Intent> intents;  // empty while learning
  double seconds;
  CoverageCount discovered{};
};

using CountsByName = std::map<std::string, uint64_t>;

// Results that were spoilt on purpose, to see whether the judge objects.
struct Canaries {
  uint64_t planted = 0;
  uint64_t caught = 0;
  // The same, of those that have the right dtype and shape.
  uint64_t planted_in_values = 0;
  uint64_t caught_in_values = 0;

  void add(const Canaries& other) {
    planted += other.planted;
    caught += other.caught;
    planted_in_values += other.planted_in_values;
    caught_in_values += other.caught_in_values;
  }
  bool have_survived() const { return planted_in_values > 0 && caught_in_values == 0; }
};

struct Comparisons {
  CountsByName by_oracle{};
  CountsByName inconclusive{};  // by reason
  CountsByName by_reference{};  // the verdicts that each independent one gave
  uint64_t verdicts = 0;
  double judged_seconds = 0;                   // spent on those
  std::map<std::string, Canaries> canaries{};  // by oracle
  double canary_seconds = 0;
  CountsByName verdicts_by_oracle{};
  // The API returns nothing and takes no tensor to write to, so how it ends is all that it shows.
  bool has_no_output = false;
  std::string against_itself{};   // why the other install shows nothing by agreeing
  CountsByName limits{};          // by which the API has refused calls that its reference takes
  uint64_t examples = 0;          // that were compared as they were given
  std::string example_problem{};  // why one was not
  bool has_endless_example = false;

  void add(const Comparisons& other) {
    for (const auto member :
         {&Comparisons::by_oracle, &Comparisons::inconclusive, &Comparisons::by_reference,
          &Comparisons::verdicts_by_oracle, &Comparisons::limits}) {
      for (const auto& [name, count] : other.*member) (this->*member)[name] += count;
    }
    for (const auto& [oracle, more] : other.canaries) canaries[oracle].add(more);
    if (against_itself.empty()) against_itself = other.against_itself;
    if (example_problem.empty()) example_problem = other.example_problem;
    has_endless_example |= other.has_endless_example;
    examples += other.examples;
    has_no_output |= other.has_no_output;
    verdicts += other.verdicts;
    judged_seconds += other.judged_seconds;
    canary_seconds += other.canary_seconds;
  }
  bool has_caught_a_canary(const std::string& oracle) const {
    const auto found = canaries.find(oracle);
    return found != canaries.end() && found->second.caught_in_values > 0;
  }
  Canaries all_canaries() const {
    Canaries all;
    for (const auto& [oracle, some] : canaries) all.add(some);
    return all;
  }
};

struct ResultsCompared {
  std::string api;
  const Comparisons& comparisons;
  double seconds;
};

struct RecordedCounts {
  uint64_t calls = 0;
  uint64_t judged = 0;      // as they were made
  CountsByName unjudged{};  // by reason

  void add(const RecordedCounts& other) {
    calls += other.calls;
    judged += other.judged;
    for (const auto& [reason, count] : other.unjudged) unjudged[reason] += count;
  }
};
inline constexpr const char* kRunEndedFirst = "the run ended first; give it more --time";

struct RecordedJudged {
  std::string api;
  RecordedCounts counts;
  bool is_own_code;
};

// All that the workspace holds of it by now.
struct Swept {
  std::string api;
  SweepSummary summary;
};

struct ProgramCounts {
  uint64_t programs = 0;
  uint64_t with_python = 0;  // of those, the ones that have Python features
  uint64_t compiled = 0;     // of all, by the whole compiler
  uint64_t verdicts = 0;     // one for each set of values
  uint64_t repeats = 0;      // failures that an earlier finding explains
  uint64_t unexamined = 0;   // failures that are left pending for lack of time
  Canaries canaries{};
  CountsByName compiled_by_api{};
  CountsByName inconclusive{};                                  // by reason
  std::map<std::string, std::set<ProgramCell>> cells_by_api{};  // that were compiled

  void add_cells(const std::map<std::string, std::set<ProgramCell>>& more) {
    for (const auto& [api, cells] : more) cells_by_api[api].insert(cells.begin(), cells.end());
  }
  void add(const ProgramCounts& other) {
    add_cells(other.cells_by_api);
    programs += other.programs;
    with_python += other.with_python;
    compiled += other.compiled;
    verdicts += other.verdicts;
    repeats += other.repeats;
    unexamined += other.unexamined;
    canaries.add(other.canaries);
    for (const auto& [api, count] : other.compiled_by_api) compiled_by_api[api] += count;
    for (const auto& [reason, count] : other.inconclusive) inconclusive[reason] += count;
  }
};

struct ProgramJudged {
  const Case& test;
  const Library& library;
  const Verdict& verdict;
  const Outcome* got;  // null if the tested mode has not run
};

struct ProgramsRan {
  ProgramCounts counts;
};

// It is in the workspace by now.
struct FindingUpdated {
  const Finding& finding;
  bool is_provisional = false;  // its identity may yet change, so it is not worth a line
};

// A provisional one has proved to be another finding, or none.
struct FindingWithdrawn {
  std::string fingerprint;
};
struct RunEnded {
  const CoverageMap& coverage;
};

struct Warned {
  std::string text;
};

using Event = std::variant<RunStarted, ApiStarted, ApiSkipped, RulesObtained, ClassifierTrained,
                           CallsRan, ResultsCompared, RecordedJudged, Swept, ProgramJudged,
                           ProgramsRan, FindingUpdated, FindingWithdrawn, Warned, RunEnded>;

// Any thread may emit. Listeners hear one event at a time and must not keep its references.
class EventStream {
 public:
  void subscribe(std::function<void(const Event&)> listener) {
    listeners_.push_back(std::move(listener));
  }

  void emit(const Event& event) {
    const std::scoped_lock lock(mutex_);
    for (const auto& listener : listeners_) listener(event);
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void(const Event&)>> listeners_;
};

}  // namespace tensorhound
