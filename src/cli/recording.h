// Between `record` and `fuzz --recorded`.
#pragma once

#include "cli/settings.h"

namespace tensorhound {

// Gives the settings the recorded APIs as targets, as far as the given ones name them, and the
// imports that their calls need. Throws UserError where nothing is recorded.
Settings with_recorded_targets(Settings settings);

}  // namespace tensorhound
