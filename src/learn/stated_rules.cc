#include "learn/stated_rules.h"

#include "gen/repairer.h"
#include "spec/rules/compiler.h"
#include "spec/rules/parser.h"

namespace tensorhound {
namespace {

constexpr size_t kMostStatedRules = 200;
constexpr int kStepsPerStatedRule = 8;

}  // namespace

void StatedRules::add(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    if (texts_.size() < kMostStatedRules && texts_.insert(text).second) compiled_ = {};
  }
}

const RuleSet& StatedRules::over(const SignaturePtr& signature) {
  if (compiled_.signature == signature) return compiled_;
  compiled_ = {signature};
  for (const std::string& text : texts_) {
    if (is_rule_over(text, *signature))
      compiled_.rules.push_back(make_rule(Strength::kRequire, parse_expression(text), *signature));
  }
  return compiled_;
}

void StatedRules::repair(Call& call, Drawer& drawer) {
  const RuleSet& rules = over(call.signature);
  Call repaired = call;
  if (Repairer(rules, drawer)
          .repair(repaired, kStepsPerStatedRule * static_cast<int>(rules.rules.size())))
    call = std::move(repaired);
}

void StatedRules::repair_in_part(Call& call, Drawer& drawer) {
  RuleSet kept{call.signature};
  for (const Rule& rule : over(call.signature).rules) {
    kept.rules.push_back(rule);
    if (Call repaired = call; Repairer(kept, drawer).repair(repaired, 3 * kStepsPerStatedRule)) {
      call = std::move(repaired);
    } else {
      kept.rules.pop_back();
    }
  }
}

}  // namespace tensorhound
