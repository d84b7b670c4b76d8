// The script that fails: running it and its variations, and telling how each ended.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "exec/executor.h"
#include "ir/case.h"
#include "ir/library.h"
#include "localize/spectra.h"

namespace tensorhound {

struct Script {
  std::string path;  // where it is, or pretends to be
  std::string source;
  std::optional<Case> test{};  // of a finding
};

// Replaces these bytes of the script.
struct Edit {
  std::string mutator;
  size_t start;
  size_t end;
  std::string text;
};

// How much of its compiler a run gets. Both are names of the library's adapter, or empty for all.
struct CompilerSwitch {
  std::string stage{};
  std::string off{};  // a part, such as a pass or a pattern
};

// As those of torch.testing and unittest are.
bool is_a_file_of_assertions(std::string_view path);

class FailingScript {
 public:
  // Runs the script a few times. Throws UserError if it does not parse, passes, hangs or fails only
  // sometimes. `against` is an interpreter with a good release, or empty.
  FailingScript(Script script, const WorkerOptions& options, const std::string& against,
                const Deadline& deadline);

  const Script& script() const { return script_; }
  const Outcome& outcome() const { return outcome_; }
  std::string symptom() const;
  const std::string& warning() const { return warning_; }
  Executor& worker() { return *worker_; }
  const Library& library() const { return library_; }
  const std::vector<std::string>& packages() const { return packages_; }
  const std::vector<std::string>& apis() const { return apis_; }
  // The library's own uses of its compiler.
  const std::vector<std::string>& passing_scripts() const { return passing_scripts_; }
  const std::vector<Edit>& edits() const { return edits_; }

  // The library's places, in order, and whether each first ran inside one of the script's checks.
  const std::vector<Place>& places() const { return places_; }
  bool ran_in_a_check(const Place& place) const { return in_checks_.contains(place.key()); }
  // As the library's start-up does, which a second run in the same process skips, and the stages
  // of a compiler after the first that fails.
  bool ran_only_once(const Place& place) const {
    const std::unordered_set<uint64_t>& again = at_the_stage_.empty() ? rerun_ : at_the_stage_;
    return !again.empty() && !again.contains(place.key());
  }
  // Whether the script's own check found a wrong result, as opposed to the library giving up.
  bool is_wrong_result() const { return is_wrong_result_; }

  // Of its compiler, from none at all to the one that it asks for.
  const std::vector<std::string>& stages() const { return stages_; }
  const std::vector<std::string>& parts() const { return parts_; }
  bool compiles() const { return compiles_; }

  bool has_good_release() const { return good_release_ != nullptr; }

  // Nothing where it tells nothing, as when it fails in another way.
  struct Run {
    Outcome outcome;
    std::optional<Ending> ending;
  };
  Run run_variation(const std::string& source, const Deadline& deadline);
  // The script as it is, so its own check decides. All later runs stop at a stage that fails too.
  Run run_switched(const CompilerSwitch& change, const Deadline& deadline);
  // In one process, until one of them ends it.
  std::vector<Outcome> run_together(std::span<const std::string> sources, const Deadline& deadline);
  Outcome run_unrelated(const std::string& source, const Deadline& deadline) {
    return run_next(source, {stage_}, {deadline, deadline.seconds_left()});
  }
  // For a call that has no check of its own.
  std::optional<Ending> ending_of_bare_call(const Outcome& outcome) const;

 private:
  // Returns all that the script imports.
  std::vector<std::string> read_imports(WorkerOptions& options);
  void read_outline();
  void reproduce(const Deadline& deadline);
  void sort_places();
  void run_again(const Deadline& deadline);
  Outcome run_alone(Executor& worker, const std::string& source, uint64_t seed,
                    const RunLimits& limits, bool imports_ahead = false);
  std::string request_for(std::span<const std::string> sources, uint64_t seed, bool wants_values,
                          const CompilerSwitch& change = {}) const;
  Outcome run_next(const std::string& source, const CompilerSwitch& change,
                   const RunLimits& limits);
  bool is_in_a_check(const Place& place) const;
  bool fails_alike(const Outcome& other) const;
  Ending compare_installs(const std::string& source, const Outcome& here, const RunLimits& limits);

  Script script_;
  std::unique_ptr<Executor> worker_;
  std::unique_ptr<Executor> good_release_;
  Library library_;
  std::vector<std::string> packages_;
  std::vector<std::string> apis_;
  std::vector<std::string> passing_scripts_;
  std::vector<std::string> stages_;
  std::vector<std::string> parts_;
  std::string stage_;
  bool compiles_ = false;
  std::vector<Edit> edits_;
  std::vector<std::pair<uint32_t, uint32_t>> check_lines_;
  Outcome outcome_;
  uint64_t seed_ = 0;
  double seconds_per_run_ = 0;
  std::string warning_;
  std::vector<Place> places_;
  std::unordered_set<uint64_t> in_checks_;
  std::unordered_set<uint64_t> rerun_;
  std::unordered_set<uint64_t> at_the_stage_;
  bool is_wrong_result_ = false;
};

}  // namespace tensorhound
