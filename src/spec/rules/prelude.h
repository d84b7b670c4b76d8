// The functions of the rule language that are written in the language itself. The compiler expands
// them, so neither the evaluator nor the Z3 encoding has a copy of its own that could disagree.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "spec/rules/expression.h"

namespace tensorhound {

struct Definition {
  std::vector<std::string> parameters;
  Expression body;
};

const std::map<std::string, Definition>& prelude();

}  // namespace tensorhound
