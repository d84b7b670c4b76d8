// `--also`: what findings' scripts say of other installs of the library.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/settings.h"
#include "report/report.h"

namespace tensorhound {

// Confined, and with the checkout's modules in reach.
std::unique_ptr<Executor> replaying_worker(const Settings& settings);

// For each finding that is given, one entry for each install. Throws UserError where one
// cannot import the code at fault.
std::map<std::string, std::vector<OtherInstall>> try_on_other_installs(
    const std::vector<Finding>& findings, const Settings& settings, const Workspace& workspace);

}  // namespace tensorhound
