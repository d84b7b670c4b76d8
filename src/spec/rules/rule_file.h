// The text form of rule sets: what users write, `tensorhound rules` prints and the workspace holds.
#pragma once

#include <string>
#include <vector>

#include "ir/contract.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

inline constexpr int kRuleFormatVersion = 1;

struct RuleFile {
  std::vector<RuleSet> sets{};
  Contracts contracts{};
};

// A mistake is a UserError that gives `source`, the line and the column, and shows the place.
RuleFile parse_rules_and_contracts(std::string_view text, std::string_view source);
inline std::vector<RuleSet> parse_rule_file(std::string_view text, std::string_view source) {
  return parse_rules_and_contracts(text, source).sets;
}

std::string to_rule_file(const std::vector<RuleSet>& rule_sets);

}  // namespace tensorhound
