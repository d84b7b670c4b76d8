// Mutants of a program that has led a compiler to new code.
#pragma once

#include <functional>
#include <optional>

#include "gen/programs/draft.h"

namespace tensorhound {

// Each adds a call around the operand to the draft, and gives its result.
struct Regrowth {
  std::function<std::optional<ValueId>(const std::string& api, const Operand&)> call_of;
  std::function<std::optional<ValueId>(const Operand&)> any_call;  // may be empty
};

// Adds the parent to the empty draft, with one thing changed: an input, an operand, the arguments
// of a call, or one call more. False if that does not run.
bool add_mutant(Program parent, Draft& draft, Drawer& drawer, const Regrowth& regrowth);

}  // namespace tensorhound
