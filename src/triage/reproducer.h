#pragma once

#include "call/call.h"
#include "call/description.h"
#include "execute/outcome.h"
#include "store/finding.h"

namespace tensorhound {

// The heading, the guard of store/script_guard.h, and the folders to import from.
std::string script_opening(const Finding& finding, const ApiDescription& api);
// The opening and the imports of a finding's script.
std::string_view preamble_of(std::string_view script);

// Runs the lines, and takes a refusal for a fix where it is one. `control` is as in ScriptOptions.
std::string attempt(const Finding& finding, const std::string& lines, const Library& library,
                    const std::string& control);
// From a call that returned with this outcome.
std::string control_line(const Call& call, const Outcome& outcome, const Dialect& dialect);

// The imports, the definitions, the library's ways that they or `end` name, and then `end`.
std::string script_with_ways(const ApiDescription& api, const std::string& definitions,
                             const std::string& end);

struct ScriptOptions {
  size_t repeats = 1;  // for damage to memory that one call does not bring to light
  int watchdog_seconds = 5;
  // A valid call, which shows that an API that now refuses the finding's call still works.
  std::string control{};
};

// A standalone script for a call that crashes, hangs or fails an assert.
std::string write_script(const Finding& finding, const Call& call, const ApiDescription& api,
                         const ScriptOptions& options = {});

}  // namespace tensorhound
