#pragma once

#include "ir/signature.h"
#include "spec/rules/compiled.h"
#include "spec/rules/expression.h"
#include "spec/rules/scope.h"

namespace tensorhound {

// Checks names and types against the signature, and throws RuleError at the first mistake.
CompiledRule compile(const Expression& expression, const Signature& signature,
                     Sort sort = Sort::kTruth);

// Whether the text parses and compiles, and says something of a parameter.
bool is_rule_over(std::string_view text, const Signature& signature);

}  // namespace tensorhound
