#pragma once

#include "call/signature.h"
#include "rules/expression.h"
#include "rules/program.h"
#include "rules/scope.h"

namespace tensorhound {

// Checks names and types against the signature, and throws RuleError at the first mistake.
Program compile(const Expression& expression, const Signature& signature, Sort sort = Sort::kTruth);

// Whether the text parses and compiles, and says something of a parameter.
bool is_rule_over(std::string_view text, const Signature& signature);

}  // namespace tensorhound
