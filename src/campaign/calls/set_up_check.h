#pragma once

#include "exec/executor.h"
#include "oracle/check.h"

namespace tensorhound {

// Throws UserError if the device, the other install or the reference cannot be used.
void check_set_up(const ApiDescription& api, const OracleOptions& options, Executor& executor);

}  // namespace tensorhound
