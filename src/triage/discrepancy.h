// From what a check saw to a finding with its script.
#pragma once

#include <string>
#include <string_view>

#include "oracle/examiner.h"
#include "store/finding.h"

namespace tensorhound {

// All but the state, the input class and the script.
Finding identify(const Discrepancy& discrepancy, const Check& check, const Call& call,
                 const ApiDescription& api);

// Defines `call`, `inputs` and the ways that `end` names, and then runs `end`.
std::string script_around(const Call& call, const ApiDescription& api, const std::string& variant,
                          const std::string& end);

// A standalone script that prints both values. `control` is as in ScriptOptions.
std::string write_script(const Finding& finding, const Discrepancy& discrepancy, const Check& check,
                         const Call& call, const ApiDescription& api, const std::string& control);

// "float32 [2, 3]: 1, 2, nan, ...", around this one of its numbers.
std::string to_text(const Result& result, size_t number);

}  // namespace tensorhound
