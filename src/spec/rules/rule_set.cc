#include "spec/rules/rule_set.h"

#include <algorithm>

#include "spec/rules/compiler.h"
#include "spec/rules/evaluator.h"

namespace tensorhound {

Rule make_rule(Strength strength, Expression expression, const Signature& signature,
               std::string prevents) {
  CompiledRule program = compile(expression, signature);
  return {strength, std::move(expression), std::move(program), std::move(prevents)};
}

bool Rule::rejects(const Call& call) const {
  return strength == Strength::kRequire && is_broken(program, call) &&
         (!unless || evaluate(unless->program, call) != 1);
}

const RuleSet* rules_of(const Call& call, std::span<const RuleSet> rules) {
  const auto found = std::ranges::find_if(
      rules, [&](const RuleSet& set) { return set.signature->is_same_overload(*call.signature); });
  return found == rules.end() ? nullptr : &*found;
}

bool RuleSet::accepts(const Call& call) const {
  return call.conforms_to(*signature) &&
         std::ranges::none_of(rules, [&](const Rule& rule) { return rule.rejects(call); });
}

bool RuleSet::prefers(const Call& call) const {
  return call.conforms_to(*signature) && std::ranges::none_of(rules, [&](const Rule& rule) {
           return is_broken(rule.program, call);
         });
}

}  // namespace tensorhound
