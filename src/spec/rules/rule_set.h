#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/call.h"
#include "spec/rules/compiled.h"
#include "spec/rules/expression.h"

namespace tensorhound {

enum class Strength : uint8_t {
  kRequire,  // the library rejects every call that breaks it
  kPrefer,   // it rejects many; the generator obeys the rule, but it does not decide validity
};

struct Rule {
  Strength strength = Strength::kRequire;
  Expression expression;
  CompiledRule program;
  std::string prevents;  // the library's error, where known

  // Where this holds, the library skips its check. The generator obeys the rule even so.
  struct Exception {
    Expression expression;
    CompiledRule program;
  };
  std::optional<Exception> unless{};

  // Whether the rule says that the library rejects the call.
  bool rejects(const Call& call) const;
};

// Throws RuleError.
Rule make_rule(Strength strength, Expression expression, const Signature& signature,
               std::string prevents = "");

// The rules of one overload.
struct RuleSet {
  SignaturePtr signature;
  std::vector<Rule> rules{};
  std::vector<Call> examples{};  // valid calls for the generator to start from

  // Whether the call has the signature's types and breaks no required rule.
  bool accepts(const Call& call) const;
  // The same, and no preferred rule either.
  bool prefers(const Call& call) const;
};

// Those of the call's overload; null if it has none.
const RuleSet* rules_of(const Call& call, std::span<const RuleSet> rules);

}  // namespace tensorhound
