// Which compiler a name stands for, and whether it works here.
#pragma once

#include <string>
#include <vector>

#include "campaign/calls/targets.h"
#include "exec/manifest.h"
#include "oracle/programs/compiler_check.h"

namespace tensorhound {

struct ChosenCompiler {
  const Manifest* library;
  const Compiler* compiler;
  std::string backend;  // as the user named it

  // Only an interpreter knows the converters that other packages add.
  ChosenCompiler in(const Library& described) const;
};

// Without a name, the default of the first target's library. Throws UserError for a name that
// cannot be one; whether a library knows it only shows in check_compiler().
ChosenCompiler choose_compiler(const std::string& name, const std::vector<Target>& targets);

// Compiles the smallest of programs, which also warms the compiler up. Gives the compiler with its
// `seconds` raised where it turns out slower than its manifest says. Throws UserError.
Compiler check_compiler(const ChosenCompiler& chosen, const std::string& device,
                        const ApiDescription& set_up, Executor& executor);

}  // namespace tensorhound
