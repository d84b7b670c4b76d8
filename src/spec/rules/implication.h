// Proofs about rules, by Z3.
#pragma once

#include <optional>

#include "spec/rules/rule_set.h"

namespace tensorhound {

struct Implication {
  bool is_proved = false;
  std::optional<Call> counterexample;  // neither is set where Z3 gave up
};

// The required rules, each with its exception.
std::vector<Expression> required_by(const RuleSet& set);

// Whether every call of the signature that breaks none of the premises obeys the conclusion. Calls
// range over tensors of up to `max_rank` axes.
Implication implies(const SignaturePtr& signature, const std::vector<Expression>& premises,
                    const Expression& conclusion, size_t max_rank);

}  // namespace tensorhound
