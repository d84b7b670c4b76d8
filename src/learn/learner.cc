#include "learn/learner.h"

#include <algorithm>
#include <set>

#include "call/type_hint.h"
#include "generate/edges.h"
#include "generate/generator.h"
#include "learn/condition.h"
#include "learn/error_guided_search.h"
#include "learn/evidence.h"
#include "oracle/verdict.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kSearchBatch = 64;
constexpr size_t kMostSearchCalls = 40'000;
constexpr size_t kSearchPatience = 4000;
constexpr size_t kEnoughFirstCalls = 12;

constexpr int kLeastRounds = 5;
constexpr int kMostRounds = 14;
constexpr size_t kCallsPerRound = 1800;
constexpr double kSettledSurpriseShare = 0.004;
constexpr size_t kWalkerSeeds = 24;

constexpr int kMostPreferenceRounds = 4;
constexpr size_t kCallsPerPreferenceRound = 2500;
constexpr double kToleratedFailureShare = 0.004;
// A preferred rule may give up this many valid calls for each invalid one that it avoids.
constexpr double kValidCallsPerFailure = 2.5;
constexpr size_t kExamples = 3;

constexpr std::string_view kNoSuchOption = "nosuchoption";
constexpr size_t kMostStrings = 32;
constexpr int kTriesPerString = 6;

void adopt_strings(const std::string& complaint, Parameter& parameter) {
  std::vector<std::string> words = words_of(complaint.substr(0, complaint.find('\n')));
  const bool is_about_it =
      std::ranges::count(words, parameter.name) + std::ranges::count(words, kNoSuchOption) > 0;
  // A complaint about the type, where a string was only a guess, lists no options.
  if (!is_about_it || std::ranges::count(words, "str") > 0) return;
  if (std::vector<std::string> quoted = quoted_strings(complaint); quoted.size() > 1)
    words = std::move(quoted);
  for (std::string& word : words) {
    if (word != kNoSuchOption && parameter.type.strings.size() < kMostStrings) {
      parameter.type.widen_to_admit(Value::of_string(std::move(word)));
    }
  }
}

class Learner {
 public:
  Learner(const SignaturePtr& signature, const Library& library, const ValueLimits& limits,
          Executor& executor, uint64_t seed, const Deadline& deadline)
      : declared_(signature),
        library_(library),
        executor_(executor),
        deadline_(deadline),
        drawer_(seed, limits),
        evidence_(signature) {}

  Learned run() {
    find_first_calls();
    if (adopt_strings_from_errors() && evidence_.accepted().empty()) find_first_calls();
    if (evidence_.accepted().empty()) return {std::nullopt, commonest_error(), deadline_.passed()};
    explore();
    for (int round = 1; round <= kMostRounds && !deadline_.passed(); ++round) {
      evidence_.revise(/*afresh=*/round <= 3 || round % 3 == 0);
      if (test_rules() < kSettledSurpriseShare && round >= kLeastRounds) break;
    }
    evidence_.revise(/*afresh=*/false);
    return {with_preferences(), "", deadline_.passed()};
  }

 private:
  // Runs the calls, adds them to the evidence, and returns their outcomes.
  std::vector<Outcome> observe(const std::vector<Call>& calls) {
    std::vector<Outcome> outcomes = executor_.run(calls, {.deadline = deadline_});
    for (size_t index = 0; index < outcomes.size(); ++index) {
      const Verdict verdict = judge(outcomes[index], library_);
      if (verdict == Verdict::kAccepted) surprises_ += evidence_.add_accepted(calls[index]) ? 1 : 0;
      if (verdict == Verdict::kRejected)
        surprises_ += evidence_.add_rejected(calls[index], outcomes[index]) ? 1 : 0;
    }
    return outcomes;
  }

  void find_first_calls() {
    ErrorGuidedSearch search(declared_, drawer_);
    for (size_t tried = 0; tried < kMostSearchCalls && !deadline_.passed() &&
                           evidence_.accepted().size() < kEnoughFirstCalls &&
                           search.calls_since_progress() < kSearchPatience;
         tried += kSearchBatch) {
      std::vector<Call> calls(kSearchBatch);
      for (Call& call : calls) {
        call = evidence_.accepted().empty() || random_.chance(0.5) ? search.propose() : near_miss();
        mutator_.finish(call);
      }
      const std::vector<Outcome> outcomes = observe(calls);
      for (size_t index = 0; index < outcomes.size(); ++index) {
        if (outcomes[index].status != Status::kRaised) continue;
        search.observe_rejection(calls[index], outcomes[index]);
        Error& error = errors_[check_behind(outcomes[index])];
        if (error.count++ > 0) continue;
        error.message = outcomes[index].error_type + ": " + outcomes[index].message;
        error.call = calls[index];
      }
    }
  }

  // Docs often leave out an API's strings, but its complaint about a wrong one tends to list them.
  // The words that are not options are narrowed away like any other value that never passes.
  bool adopt_strings_from_errors() {
    std::vector<Call> bases;
    if (evidence_.accepted().empty()) {
      for (const auto& [check, error] : errors_) bases.push_back(error.call);
    } else {
      bases.push_back(evidence_.accepted().front());
    }
    Signature wider = *declared_;
    for (size_t index = 0; index < wider.parameters.size(); ++index) {
      Parameter& parameter = wider.parameters[index];
      if (!parameter.type.kinds.has(Kind::kString)) continue;
      std::vector<Call> probes = bases;
      for (Call& call : probes)
        call.arguments[index] = Value::of_string(std::string(kNoSuchOption));
      for (const Outcome& outcome : executor_.run(probes, {.deadline = deadline_})) {
        if (outcome.status == Status::kRaised) adopt_strings(outcome.message, parameter);
      }
    }
    if (wider == *declared_) return false;
    declared_ = std::make_shared<const Signature>(std::move(wider));
    evidence_.widen(declared_);
    return true;
  }

  std::string commonest_error() const {
    const auto commonest =
        std::ranges::max_element(errors_, {}, [](auto& entry) { return entry.second.count; });
    return commonest == errors_.end() ? "" : printable(commonest->second.message, 160);
  }

  // An accepted call, changed with no regard for rules or for how far the types were narrowed.
  Call near_miss() {
    const std::vector<Call>& accepted = evidence_.accepted();
    for (;;) {
      Call call = random_.pick(accepted);
      call.signature = declared_;
      if (random_.chance(0.15)) add_edge(call, drawer_);
      do {
        mutator_.step(call);
      } while (random_.chance(0.35));
      mutator_.finish(call);
      if (drawer_.is_within_limits(call)) return call;
    }
  }

  void try_every_string() {
    std::vector<Call> calls;
    for (size_t index = 0; index < declared_->parameters.size(); ++index) {
      for (const std::string& text : declared_->parameters[index].type.strings) {
        for (int copy = 0; copy < kTriesPerString; ++copy) {
          calls.push_back(copy % 2 == 0 ? random_.pick(evidence_.accepted()) : near_miss());
          calls.back().arguments[index] = Value::of_string(text);
        }
      }
    }
    observe(calls);
  }

  // Spreads out from the first calls, so that the first rules do not just describe those.
  void explore() {
    try_every_string();
    for (int generation = 0; generation < 6; ++generation) {
      std::vector<Call> calls(kCallsPerRound / 6);
      std::ranges::generate(calls, [&] { return near_miss(); });
      observe(calls);
    }
  }

  // Returns the share of calls that went against the rules.
  double test_rules() {
    RuleSet rules = evidence_.rules();
    for (size_t count = 0; count < 3 * kWalkerSeeds && rules.examples.size() < kWalkerSeeds;
         ++count) {
      const Call& call = random_.pick(evidence_.accepted());
      if (is_ordinary(call)) rules.examples.push_back(call);
    }
    Generator generator(rules, drawer_.limits(), random_.next());
    std::vector<Call> calls;
    while (calls.size() < kCallsPerRound) {
      const double choice = generator.can_generate() ? random_.unit() : 1;
      if (choice < 0.4) {
        calls.push_back(generator.valid());
      } else if (choice >= 0.75) {
        calls.push_back(near_miss());
      } else if (std::optional<Call> call = generator.breaking_one_rule()) {
        calls.push_back(std::move(*call));
      }
    }
    surprises_ = 0;
    observe(calls);
    return static_cast<double>(surprises_) / kCallsPerRound;
  }

  // Small, ordinary calls that differ in their ranks and strings.
  std::vector<Call> examples_for(const RuleSet& rules) const {
    std::vector<Call> examples;
    std::set<std::string> forms;
    for (const Call& call : evidence_.accepted()) {
      if (examples.size() == kExamples) break;
      if (!is_ordinary(call) || !rules.prefers(call)) continue;
      std::string form;
      for (const Value& argument : call.arguments)
        form += argument.text + std::to_string(argument.tensor.shape.size());
      if (!forms.insert(form).second) continue;
      Call& example = examples.emplace_back(call);
      example.signature = rules.signature;
      for_each_tensor(example, [](Tensor& tensor) { tensor.seed = 0; });
    }
    return examples;
  }

  RuleSet with_preferences() {
    RuleSet rules = evidence_.rules();
    for (int round = 0; round < kMostPreferenceRounds && !deadline_.passed(); ++round) {
      rules.examples = examples_for(rules);
      Generator generator(rules, drawer_.limits(), random_.next());
      if (!generator.can_generate()) break;
      std::vector<Call> calls(kCallsPerPreferenceRound);
      std::ranges::generate(calls, [&] { return generator.valid(); });
      const std::vector<Outcome> outcomes = observe(calls);
      if (!add_preferences(rules, calls, outcomes)) break;
    }
    // The last calls may have refuted a required rule; as a preferred one it still tells the truth.
    for (Rule& rule : rules.rules) {
      const auto breaks = [&](const Call& call) { return is_broken(rule.program, call); };
      if (std::ranges::any_of(evidence_.accepted(), breaks)) rule.strength = Strength::kPrefer;
    }
    rules.examples = examples_for(rules);
    return rules;
  }

  // Crashes and hangs count on neither side: they are findings, not a sign of invalid input.
  bool add_preferences(RuleSet& rules, const std::vector<Call>& calls,
                       const std::vector<Outcome>& outcomes) {
    std::vector<size_t> failed;
    std::vector<size_t> passed;
    for (size_t index = 0; index < outcomes.size(); ++index) {
      const Verdict verdict = judge(outcomes[index], library_);
      if (verdict == Verdict::kAccepted) passed.push_back(index);
      if (verdict == Verdict::kRejected || verdict == Verdict::kTooCostly) failed.push_back(index);
    }
    const auto is_tolerable = [&] {
      return static_cast<double>(failed.size()) <=
             kToleratedFailureShare * static_cast<double>(outcomes.size());
    };
    if (is_tolerable()) return false;
    TruthTable table(evidence_.vocabulary());
    table.extend_to(calls);
    const size_t rules_before = rules.rules.size();
    while (!is_tolerable()) {
      const std::optional<Condition> condition =
          find_condition(table, Rows(failed), Rows(passed), {.penalty = 1 / kValidCallsPerFailure});
      if (!condition || condition->others.size() == passed.size()) break;
      const Outcome& typical = outcomes[condition->targets.list().front()];
      rules.rules.push_back(
          make_rule(Strength::kPrefer, rule_against(*condition, table.vocabulary()),
                    *rules.signature, printable(split(typical.message, '\n').front(), 160)));
      condition->targets.remove_from(failed);
      condition->others.remove_from(passed);
    }
    return rules.rules.size() > rules_before;
  }

  SignaturePtr declared_;
  const Library& library_;
  Executor& executor_;
  Deadline deadline_;
  Drawer drawer_;
  Random& random_ = drawer_.random();
  Mutator mutator_{drawer_};
  Evidence evidence_;
  struct Error {
    size_t count = 0;
    std::string message;
    Call call;
  };
  std::map<std::string, Error> errors_;
  size_t surprises_ = 0;
};

}  // namespace

Learned learn(const SignaturePtr& signature, const Library& library, const ValueLimits& limits,
              Executor& executor, uint64_t seed, const Deadline& deadline) {
  return Learner(signature, library, limits, executor, seed, deadline).run();
}

}  // namespace tensorhound
