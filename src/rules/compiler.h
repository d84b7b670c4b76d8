#pragma once

#include "call/signature.h"
#include "rules/expression.h"
#include "rules/program.h"
#include "rules/scope.h"

namespace tensorhound {

// Checks names and types against the signature, and throws RuleError at the first mistake.
Program compile(const Expression& expression, const Signature& signature, Sort sort = Sort::kTruth);

}  // namespace tensorhound
