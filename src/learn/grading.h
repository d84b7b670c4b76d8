// The last stage of learning: how far each rule can be trusted, by all the evidence.
#pragma once

#include "learn/evidence.h"

namespace tensorhound {

// A rule stays required if the accepted calls that break it are few and odd, or have something in
// common that becomes its exception, such as being empty. Otherwise it is only preferred.
void grade(RuleSet& rules, const Evidence& evidence);

// The dtypes that a parameter cannot have come to light one by one. This lists them in one rule.
void merge_dtype_rules(RuleSet& rules);

}  // namespace tensorhound
