// What a classifier sees of a call. Each feature is an expression of the rule language.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/call.h"
#include "spec/rules/compiler.h"
#include "support/random.h"

namespace tensorhound {

struct Feature {
  std::string text;
  Sort sort;
  CompiledRule program;

  float value_for(const Call& call) const;
};

// Throws RuleError.
Feature make_feature(const std::string& text, Sort sort, const Signature& signature);

struct Example {
  Call call;
  bool is_valid;
  uint64_t check = 0;  // stands for the error, where there was one
};

// The paper's: ranks, sizes, dtypes and scalars, each by itself.
std::vector<Feature> plain_features(const Signature& signature);

// Relations between arguments, such as equal sizes or an axis within a rank, and conjunctions of
// them. Of the thousands that there are, these are the ones that tell some error from success.
std::vector<Feature> relational_features(const Signature& signature,
                                         std::span<const Example> examples, Random& random);

}  // namespace tensorhound
