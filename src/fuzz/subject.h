// An API as a campaign knows it.
#pragma once

#include "call/binding.h"
#include "generate/drawer.h"
#include "rules/rule_set.h"

namespace tensorhound {

struct SubjectOptions {
  std::vector<DType> dtypes{};  // all of the library's where empty
  double max_elements = 4096;
  bool allow_side_effects = false;
  std::vector<RuleSet> user_rules{};  // replace all other rules of the APIs that they name
};

struct Subject {
  ApiDescription description;
  std::vector<SignaturePtr> declared{};
  ValueLimits limits{};
  std::vector<RuleSet> rules{};

  // Whether the rules of some overload accept the call.
  bool accepts(const WrittenCall& written) const;
};

// With the user's rules, if there are any. Throws Untestable.
Subject make_subject(ApiDescription description, const SubjectOptions& options);

}  // namespace tensorhound
