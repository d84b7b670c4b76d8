// Checks that the rules in a user's files are for APIs that exist and are tested.
#pragma once

#include <string>
#include <vector>

#include "campaign/events.h"
#include "exec/executor.h"
#include "spec/rules/rule_set.h"

namespace tensorhound {

// Throws UserError if rules name an API that does not exist, and nearly name one of `apis`.
void refuse_mistyped_rules(const std::vector<RuleSet>& rules, const std::vector<std::string>& apis,
                           Executor& worker);

// One file may serve runs with different targets, so unused rules are no error.
void warn_of_unused_rules(const std::vector<RuleSet>& rules, const std::vector<std::string>& apis,
                          EventStream& events);

}  // namespace tensorhound
