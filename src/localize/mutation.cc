// Variations of the failing script, by rules and by a language model.
#include <fmt/format.h>
#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "localize/sources.h"
#include "support/random.h"
#include "support/ranked_chain.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kHighestOrder = 5;
constexpr double kHigherOrderShare = 0.5;
constexpr size_t kMostMutants = 200;
constexpr size_t kMostRepeatsInARow = 200;
constexpr int kMostRewrites = 40;
constexpr size_t kFailuresBeforeForgetting = 3;

using Mutant = std::vector<const Edit*>;  // in order of position

std::optional<Mutant> with_edit(Mutant mutant, const Edit* edit) {
  if (std::ranges::any_of(mutant, [&](const Edit* other) {
        return edit->start <= other->end && other->start <= edit->end;
      }))
    return std::nullopt;
  mutant.push_back(edit);
  std::ranges::sort(mutant, {}, &Edit::start);
  return mutant;
}

std::string text_of(const Mutant& mutant, std::string source) {
  for (const Edit* edit : std::views::reverse(mutant))
    source.replace(edit->start, edit->end - edit->start, edit->text);
  return source;
}

double jaccard_distance(const std::vector<uint32_t>& left, const std::vector<uint32_t>& right) {
  std::vector<uint32_t> shared;
  std::ranges::set_intersection(left, right, std::back_inserter(shared));
  return 1 - (static_cast<double>(shared.size()) /
              std::max(1.0, static_cast<double>(left.size() + right.size() - shared.size())));
}

struct EditKind {
  std::vector<const Edit*> edits;
  double uses = 0;
  double successes = 0;
};

std::vector<EditKind> group_by_mutator(const std::vector<Edit>& edits) {
  std::vector<EditKind> mutators;
  for (const Edit& edit : edits) {
    auto found = std::ranges::find(
        mutators, edit.mutator, [](const EditKind& each) { return each.edits.front()->mutator; });
    (found == mutators.end() ? mutators.emplace_back() : *found).edits.push_back(&edit);
  }
  return mutators;
}

// Favours the mutators that have given passing tests, and tests unlike the earlier ones.
class MutatorChain {
 public:
  MutatorChain(const std::vector<Edit>& edits, Random& random)
      : random_(random),
        mutators_(group_by_mutator(edits)),
        chain_(mutators_.size(), 1 - (1 / static_cast<double>(mutators_.size() + 1)), 0) {}

  const Edit* next() { return random_.pick(mutators_[chain_.next(random_)].edits); }

  void report(std::optional<Ending> ending, const std::vector<uint32_t>& places) {
    EditKind& mutator = mutators_[chain_.current()];
    mutator.uses += 1;
    mutator.successes += ending == Ending::kPasses ? 2 : ending ? 1 : 0;
    if (ending != Ending::kPasses) return;
    double distance = passing_.empty() ? 1 : 0;
    for (const auto& earlier : passing_)
      distance += jaccard_distance(places, earlier) / static_cast<double>(passing_.size());
    chain_.score_current(distance * (mutator.successes + 1) / (2 * mutator.uses));
    passing_.push_back(places);
  }

 private:
  Random& random_;
  std::vector<EditKind> mutators_;
  RankedChain chain_;
  std::vector<std::vector<uint32_t>> passing_;
};

std::string code_in(const std::string& answer) {
  const size_t start = answer.find('\n', answer.find("```"));
  if (start == std::string::npos) return answer;
  return answer.substr(start + 1, answer.find("```", start) - start - 1);
}

}  // namespace

void gather_mutants(const TestSearch& search) {
  FailingScript& failure = search.failure;
  if (failure.edits().empty()) return;
  Random random(search.seed);
  MutatorChain chain(failure.edits(), random);
  std::vector<Mutant> seeds;
  std::set<std::string> tried;
  for (size_t repeats = 0;
       tried.size() < kMostMutants && repeats < kMostRepeatsInARow && !search.deadline.passed();
       ++repeats) {
    const bool stacks = !seeds.empty() && random.chance(kHigherOrderShare);
    const std::optional<Mutant> mutant =
        with_edit(stacks ? random.pick(seeds) : Mutant(), chain.next());
    if (!mutant) continue;
    const auto [source, is_new] = tried.insert(text_of(*mutant, failure.script().source));
    if (!is_new) continue;
    repeats = 0;
    const auto [outcome, ending] = failure.run_variation(*source, search.deadline);
    chain.report(ending, search.spectra.indices_of(outcome.reached));
    if (ending) search.spectra.add(Source::kRules, *ending, true, outcome.reached);
    const bool fails_alike =
        ending == Ending::kFails ||
        (failure.is_wrong_result() && outcome.error_type == failure.outcome().error_type);
    if (fails_alike && mutant->size() < kHighestOrder) seeds.push_back(*mutant);
  }
}

void gather_rewrites(const TestSearch& search, Chat& model) {
  FailingScript& failure = search.failure;
  std::vector<Message> talk;
  std::set<std::string> tried;
  for (int round = 1; round <= kMostRewrites && !search.deadline.passed(); ++round) {
    if (talk.empty()) {
      talk = {{"system",
               fmt::format("You know {} well. Answer with one Python script in a fenced block.",
                           failure.library().name)},
              {"user", fmt::format("This script shows a bug in the library: "
                                   "{}\n```python\n{}\n```\nWrite variation {} of it. Change one "
                                   "value, argument or function, so that it avoids the bug and "
                                   "passes. Keep its checks.",
                                   failure.symptom(), failure.script().source, round)}};
    }
    const std::optional<std::string> answer = model.ask({talk, ""}, search.deadline);
    if (!answer) return;
    const auto [source, is_new] = tried.insert(code_in(*answer));
    auto [outcome, ending] =
        is_new ? failure.run_variation(*source, search.deadline) : FailingScript::Run();
    // Nothing holds a model to the script's checks, and only another install can stand in for them.
    if (ending == Ending::kPasses && failure.is_wrong_result() && !failure.has_good_release())
      ending = Ending::kUndecided;
    if (ending) search.spectra.add(Source::kLlm, *ending, true, outcome.reached);
    if (outcome.status == Status::kReturned || talk.size() >= 2 * kFailuresBeforeForgetting) {
      talk.clear();
      continue;
    }
    talk.push_back({"assistant", *answer});
    talk.push_back(
        {"user",
         fmt::format("That fails too: {}. Try another change.",
                     printable(outcome.error_type + " " + last_line(outcome.message), 300))});
  }
}

}  // namespace tensorhound
