#pragma once

#include "spec/rules/compiled.h"
#include "spec/rules/symbolic_call.h"

namespace tensorhound {

// The formula that holds for exactly those calls on which the evaluator finds the rule false.
// Z3 computes exactly and the evaluator in doubles, so they can differ past 2^53.
z3::expr encode_broken(const CompiledRule& rule, const SymbolicCall& call);

}  // namespace tensorhound
