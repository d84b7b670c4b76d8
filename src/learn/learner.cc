#include "learn/learner.h"

#include <algorithm>

#include "gen/generator.h"
#include "learn/first_calls.h"
#include "learn/grading.h"
#include "learn/preferences.h"
#include "learn/prose.h"
#include "learn/structure.h"
#include "learn/untying.h"
#include "learn/unused_types.h"

namespace tensorhound {
namespace {

struct Phase {
  bool is_plain;
  int least_rounds;
  int most_rounds;
  double settled_surprise;
  double ends_at_share_of_time;
};
constexpr Phase kCorePhase = {true, 2, 12, 0.003, 0.55};
constexpr Phase kFringePhase = {false, 2, 3, 0.02, 0.72};

constexpr size_t kCallsPerRound = 900;
constexpr double kRoundShareOfTime = 0.07;
constexpr double kGreatSurprise = 0.1;
constexpr int kGenerations = 5;
constexpr int kMostTurnsOfModel = 3;

class Learner {
 public:
  Learner(Experiments& experiments, const Leads& leads)
      : experiments_(experiments), leads_(leads) {}

  Learned run() {
    find_first_calls();
    if (!first_.has_any())
      return {std::nullopt, first_.commonest_error(), experiments_.was_cut_short(),
              contribution({}), first_.advice()};
    choose_core();
    if (leads_.may_be_fused) untie_sizes(experiments_);
    for (const std::string& test : leads_.shape_notes) evidence_.suggest(test);
    for (const std::string& test : leads_.suggestions) evidence_.suggest(test);
    for (const std::string& test : comparisons_in(leads_.doc, *experiments_.declared()))
      evidence_.suggest(test);

    explore(has_plain_core_);
    try_unused_types(experiments_);
    test_in_rounds(kCorePhase);
    for (int turn = 0; consultation_ && turn < kMostTurnsOfModel && consultation_->ask_for_rules();
         ++turn) {
      test_in_rounds(kCorePhase);
    }
    explore(/*is_plain=*/false);
    test_in_rounds(kFringePhase);
    evidence_.revise(/*afresh=*/false);

    RuleSet rules = evidence_.rules();
    // Each check hides those after it, and the time did not suffice to meet them all.
    if (first_.was_stuck() && experiments_.was_cut_short() &&
        experiments_.surprise() > kGreatSurprise)
      prefer_unrefuted(rules, leads_.doc_notes, experiments_);
    add_preferences(rules, experiments_);
    grade(rules, evidence_);
    merge_dtype_rules(rules);
    adopt_stated_structure(rules, first_.asserted(rules.signature), experiments_);
    prefer_unrefuted(rules, leads_.given_rules, experiments_);
    rules.examples = examples_for(rules, evidence_);
    // Preferences that no accepted call meets might leave the generator nothing.
    while (rules.examples.empty() && !rules.rules.empty() &&
           rules.rules.back().strength == Strength::kPrefer) {
      rules.rules.pop_back();
      rules.examples = examples_for(rules, evidence_);
    }
    return {rules, "", experiments_.was_cut_short(), contribution(rules)};
  }

 private:
  Contribution contribution(const RuleSet& rules) const {
    return consultation_ ? consultation_->contribution_to(rules) : Contribution();
  }

  void find_first_calls() {
    if (leads_.model != nullptr) consultation_.emplace(*leads_.model, experiments_, leads_.doc);
    first_.follow(leads_.shape_notes);
    first_.follow(leads_.given_rules);
    first_.follow_when_stuck(leads_.doc_notes);
    first_.try_seeds(leads_.seeds);
    first_.search();
    if (first_.adopt_strings_from_errors()) first_.search();
    if (!first_.has_any() && leads_.more_seeds && !experiments_.deadline().passed()) {
      first_.try_seeds(leads_.more_seeds());
      first_.search();
    }
    for (int turn = 0; consultation_ && turn < kMostTurnsOfModel && !first_.has_any(); ++turn) {
      const std::optional<std::vector<Call>> seeds = consultation_->ask_for_calls();
      if (!seeds) break;
      consultation_->count_valid_calls(first_.try_seeds(*seeds));
      first_.search();
    }
    if (consultation_ && !first_.has_any() && contribution({}).answers > 0)
      first_.try_rules(consultation_->ask_for_first_rules());
  }

  // An API for sparse or quantised tensors has no plain call.
  void choose_core() {
    for (const auto is_core : {is_plain, is_ordinary}) {
      if (std::ranges::none_of(evidence_.accepted(), is_core)) continue;
      evidence_.choose_core(is_core);
      has_plain_core_ = is_core == is_plain;
      return;
    }
  }

  // Spreads out from the calls so far, so that the first rules do not just describe those.
  void explore(bool is_plain) {
    for (int generation = 0; generation < kGenerations; ++generation) {
      std::vector<Call> calls(
          experiments_.affordable(kCallsPerRound / kGenerations, kRoundShareOfTime / kGenerations));
      std::ranges::generate(calls, [&] { return experiments_.near_miss(is_plain); });
      experiments_.observe(calls);
    }
  }

  void test_in_rounds(const Phase& phase) {
    for (int round = 1;
         round <= phase.most_rounds && !experiments_.is_past(phase.ends_at_share_of_time);
         ++round) {
      evidence_.revise(/*afresh=*/phase.is_plain ? round <= 3 || round % 2 == 0 : round == 2);
      test_rules(phase.is_plain && has_plain_core_);
      if (round >= phase.least_rounds && experiments_.surprise() < phase.settled_surprise) return;
    }
  }

  void test_rules(bool is_plain) {
    const RuleSet rules = experiments_.with_starting_points(evidence_.rules(), is_plain);
    Generator generator(rules, experiments_.drawer(is_plain).limits(), random_.next());
    std::vector<Call> calls;
    for (const size_t count = experiments_.affordable(kCallsPerRound, kRoundShareOfTime);
         calls.size() < count;) {
      const double choice = generator.can_generate() ? random_.unit() : 1;
      if (choice < 0.3) {
        calls.push_back(generator.valid());
      } else if (choice >= 0.8) {
        calls.push_back(experiments_.near_miss(is_plain));
      } else if (choice >= 0.62 && is_plain) {
        calls.push_back(first_.propose_elsewhere(rules));
      } else if (std::optional<Call> call = generator.breaking_one_rule()) {
        calls.push_back(std::move(*call));
      }
    }
    const std::vector<Outcome> outcomes = experiments_.observe(calls);
    if (is_plain) first_.note_rejections(calls, outcomes);
  }

  Experiments& experiments_;
  const Leads& leads_;
  Evidence& evidence_ = experiments_.evidence();
  Random& random_ = experiments_.random();
  FirstCalls first_{experiments_};
  std::optional<Consultation> consultation_;
  bool has_plain_core_ = false;
};

}  // namespace

Learned learn(const SignaturePtr& signature, const Library& library, const ValueLimits& limits,
              Executor& executor, uint64_t seed, const Deadline& deadline, const Leads& leads) {
  Experiments experiments(signature, library, limits, executor, seed, deadline);
  return Learner(experiments, leads).run();
}

}  // namespace tensorhound
