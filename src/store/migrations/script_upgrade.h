// Scripts in a workspace of format 1 exit 0 on any error, and name the folder in which they were
// found. This rewrites them to behave as today's do.
#pragma once

#include <string>

#include "store/finding.h"

namespace tensorhound {

std::string upgraded_script(const Finding& finding);

}  // namespace tensorhound
