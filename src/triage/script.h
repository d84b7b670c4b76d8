// Writes any finding's script, from the very ways that the worker ran. A script stands alone, and
// has the three outcomes of store/script_guard.h.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "store/finding.h"
#include "triage/examination.h"
#include "triage/spelled_program.h"

namespace tensorhound {

inline constexpr size_t kQuotedLength = 2000;  // of an error that a script prints

struct ScriptOptions {
  // A valid call, which shows that an API that now refuses the finding's call still works.
  std::string control{};
  int watchdog_seconds = 0;  // for a hang; 0 for the usual
  // For a failure that comes and goes: how often to try it in a process, and in how many processes.
  size_t loops = 1;
  int processes = 1;
  // If given, a failure that compares nothing is written in its idioms.
  const SpelledProgram* spelled = nullptr;
  size_t spelled_result = 0;  // where an idiom gives only one
};

std::string write_script(const Finding& finding, const Suspect& suspect, const ApiDescription& api,
                         const ScriptOptions& options = {});

// Runs the program and checks nothing. Only the first mode has to work.
std::string script_that_runs(const Program& program, std::span<const Mode> modes,
                             const ApiDescription& api);

// The heading and the imports of a finding's script.
std::string_view preamble_of(std::string_view script);

// For ScriptOptions, from a call that returned with this outcome.
std::string control_line(const Call& call, const Outcome& outcome, const Dialect& dialect);

}  // namespace tensorhound
