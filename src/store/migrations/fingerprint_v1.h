// Fingerprints of version 1, which old baselines hold. They lack an operation's namespace and
// dimension, and the oracle. Nothing here may ever change.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/api_description.h"
#include "store/finding.h"

namespace tensorhound {

inline constexpr std::string_view kFingerprintV1Prefix = "v1|";

std::string fingerprint_v1_of(std::string_view kind, std::string_view essence);

// How the essence of a comparison starts.
std::string operation_v1(const ApiDescription& api);

// Version 2 as a migration gives it. That cannot ask the library for aliases, so a comparison goes
// by its API's own name, and it knows no loss of digits.
std::string migrated_fingerprint(const Finding& finding);

// The findings that a baseline's line was written for, going by the comment above it.
std::vector<Finding> findings_meant_by(const std::string& line, const std::string& comment,
                                       const std::vector<Finding>& findings);

}  // namespace tensorhound
