#include "learn/preferences.h"

#include <algorithm>
#include <set>

#include "gen/generator.h"
#include "learn/stated_rules.h"

namespace tensorhound {
namespace {

constexpr size_t kFreshCallsPerRound = 1200;
constexpr double kToleratedFailureShare = 0.007;
// By round, the valid calls that a rule may give up for each invalid one that it avoids.
constexpr std::array<double, 6> kValidCallsPerFailure = {2.5, 4, 6, 8, 10, 12};
constexpr size_t kExamples = 3;

// Crashes and hangs count on neither side: they are findings, not a sign of invalid input.
bool cover_failures(RuleSet& rules, const std::vector<Call>& calls, double price,
                    Experiments& experiments) {
  const std::vector<Outcome> outcomes = experiments.observe(calls);
  std::vector<size_t> failed;
  std::vector<size_t> passed;
  for (size_t index = 0; index < outcomes.size(); ++index) {
    const OutcomeKind kind = experiments.kind_of(outcomes[index]);
    if (kind == OutcomeKind::kAccepted) passed.push_back(index);
    if (kind == OutcomeKind::kRejected || kind == OutcomeKind::kTooCostly) failed.push_back(index);
  }
  const double tolerated = kToleratedFailureShare * static_cast<double>(outcomes.size());
  if (static_cast<double>(failed.size()) <= tolerated) return false;

  TruthTable table(experiments.evidence().vocabulary());
  table.extend_to(calls);
  while (static_cast<double>(failed.size()) > tolerated / 2) {
    const std::optional<Condition> condition =
        find_condition(table, Rows(failed), Rows(passed), {.penalty = 1 / price, .most_parts = 3});
    if (!condition || condition->others.size() == passed.size()) break;
    rules.rules.push_back(make_rule(Strength::kPrefer, rule_against(*condition, table.vocabulary()),
                                    *rules.signature,
                                    gist_of(outcomes[condition->targets.list().front()])));
    condition->targets.remove_from(failed);
    condition->others.remove_from(passed);
  }
  return true;
}

}  // namespace

void prefer_unrefuted(RuleSet& rules, const std::vector<std::string>& notes,
                      Experiments& experiments) {
  StatedRules stated;
  stated.add(notes);
  for (Rule rule : stated.over(rules.signature).rules) {
    rule.strength = Strength::kPrefer;
    const RuleSet alone{rules.signature, {rule}};
    const auto obeys = [&](const Call& call) { return alone.prefers(call); };
    const auto is_same = [&](const Rule& other) { return other.expression == rule.expression; };
    if (std::ranges::all_of(experiments.evidence().accepted(), obeys) &&
        std::ranges::none_of(rules.rules, is_same))
      rules.rules.push_back(std::move(rule));
  }
}

void add_preferences(RuleSet& rules, Experiments& experiments) {
  for (const double price : kValidCallsPerFailure) {
    if (experiments.is_past(0.97)) return;
    rules.examples = examples_for(rules, experiments.evidence());
    Generator generator(rules, experiments.drawer().limits(), experiments.random().next());
    if (!generator.can_generate()) return;
    std::vector<Call> calls(experiments.affordable(kFreshCallsPerRound, 0.07));
    std::ranges::generate(calls, [&] { return generator.valid(); });
    if (!cover_failures(rules, calls, price, experiments)) return;
  }
}

std::vector<Call> examples_for(const RuleSet& rules, const Evidence& evidence) {
  std::vector<Call> examples;
  std::set<std::string> forms;
  for (const Call& call : evidence.accepted()) {
    if (examples.size() == kExamples) break;
    if (!evidence.is_core(call) || !rules.prefers(call)) continue;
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

}  // namespace tensorhound
