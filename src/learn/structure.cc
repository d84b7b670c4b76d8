#include "learn/structure.h"

#include <algorithm>

#include "gen/generator.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kCallsThatTestAStructure = 24;
constexpr double kLeastShareThatPasses = 0.6;

std::vector<std::string> parameters_in(const Rule& rule, const Signature& signature) {
  std::vector<std::string> names = words_of(to_text(rule.expression));
  std::erase_if(names, [&](const std::string& name) { return !signature.index_of(name); });
  return names;
}

RuleSet with_structure_of(const std::string& name, RuleSet rules, const RuleSet& stated) {
  const auto mentions_of = [&](const Rule& rule) {
    const std::vector<std::string> names = parameters_in(rule, *rules.signature);
    return std::pair(std::ranges::count(names, name), std::ssize(names));
  };
  std::erase_if(rules.rules, [&](const Rule& rule) {
    const auto [own, all] = mentions_of(rule);
    const std::string text = to_text(rule.expression);
    const bool is_of_its_type =
        contains(text, "dtype(") || contains(text, "rank(") || contains(text, "layout(");
    return contains(text, "fill(" + name + ")") ||
           (own > 0 && own == all && !is_of_its_type && !contains(text, "min("));
  });
  for (Rule rule : stated.rules) {
    rule.strength = Strength::kPrefer;
    if (mentions_of(rule).first > 0 &&
        std::ranges::count(rules.rules, rule.expression, &Rule::expression) == 0)
      rules.rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace

void adopt_stated_structure(RuleSet& rules, const RuleSet& stated, Experiments& experiments) {
  for (const Parameter& parameter : rules.signature->parameters) {
    if (std::ranges::none_of(stated.rules, [&](const Rule& rule) {
          return contains(to_text(rule.expression), "fill(" + parameter.name + ")");
        }))
      continue;
    const RuleSet tried = with_structure_of(parameter.name, rules, stated);
    const RuleSet seeded = experiments.with_starting_points(tried, true);
    Generator generator(seeded, experiments.drawer(true).limits(), experiments.random().next());
    if (!generator.can_generate()) continue;
    std::vector<Call> calls(kCallsThatTestAStructure);
    std::ranges::generate(calls, [&] { return generator.valid(); });
    const std::vector<Outcome> outcomes = experiments.observe(calls);
    if (static_cast<double>(std::ranges::count_if(outcomes, returned)) >=
        kLeastShareThatPasses * static_cast<double>(outcomes.size()))
      rules = tried;
  }
}

}  // namespace tensorhound
