// Which code does a call's work, so that a kernel's aliases and wrappers fall into its group.
#pragma once

#include <string>
#include <vector>

#include "triage/examination.h"

namespace tensorhound {

// For Case::kernels. Empty where the library cannot tell.
std::vector<std::string> kernels_behind(const Program& program, const TestContext& context,
                                        const Deadline& deadline);

}  // namespace tensorhound
