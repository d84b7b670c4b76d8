// Eager mode is no judge of a program whose result nothing defines.
#pragma once

#include "ir/contract.h"
#include "ir/trace.h"

namespace tensorhound {

// Of the run that was traced.
bool is_defined(const Program& program, const ProgramTrace& trace, const Contracts& contracts);

// Whether a call that `overwrites` by its contract has an index twice, where any value may be the
// last. Most such programs agree all the same, so this only masks a difference.
bool may_scatter_in_any_order(const Program& program, const ProgramTrace& trace,
                              const Contracts& contracts);

}  // namespace tensorhound
