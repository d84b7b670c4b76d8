#pragma once

#include "call/call.h"
#include "call/description.h"
#include "store/finding.h"

namespace tensorhound {

std::string script_heading(const Finding& finding);
// Lines that evaluate the expression, and let only the finding's own symptom end the script.
std::string attempt(const Finding& finding, const std::string& expression, std::string_view margin);

// The imports, the definitions, the library's ways that they or `end` name, and then `end`.
std::string script_with_ways(const ApiDescription& api, const std::string& definitions,
                             const std::string& end);

struct ScriptOptions {
  size_t repeats = 1;  // for damage to memory that one call does not bring to light
  int watchdog_seconds = 5;
};

// A standalone script that fails with the finding's symptom while the bug is there, and exits 0
// once the call returns or raises an ordinary error.
std::string write_script(const Finding& finding, const Call& call, const ApiDescription& api,
                         const ScriptOptions& options = {});

}  // namespace tensorhound
