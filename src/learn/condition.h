// Finds the simplest condition that tells one set of calls from another: a beam search over
// conjunctions of literals, guided by information gain.
#pragma once

#include <limits>
#include <optional>

#include "learn/truth_table.h"
#include "spec/rules/expression.h"

namespace tensorhound {

// Holds where any of its literals does. Several literals always test one dtype.
using Choice = std::vector<Literal>;

struct Condition {
  std::vector<Choice> parts;  // all hold
  Rows targets;               // that it holds of
  Rows others;                // likewise
  double cost = 0;
};

struct ConditionGoal {
  // What matching one of the others costs, in targets. By default none may match.
  double penalty = std::numeric_limits<double>::infinity();
  // Parameters that an error message names. Conditions on them win ties.
  uint64_t named_parameters = 0;
  // Whether each of several parts must be more than a lucky fit. Off where targets are too dear to
  // wait for more of them.
  bool needs_evidence = true;
  // Where set, the first part must by itself hold of none of these calls.
  const Rows* spared = nullptr;
  size_t most_parts = 4;
};

std::optional<Condition> find_condition(const TruthTable& table, const Rows& targets,
                                        const Rows& others, const ConditionGoal& goal);

// The rule that is broken exactly where the condition holds.
Expression rule_against(const Condition& condition, const Vocabulary& vocabulary);
std::string to_text(const Condition& condition, const Vocabulary& vocabulary);

}  // namespace tensorhound
