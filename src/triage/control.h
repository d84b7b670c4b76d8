// Valid calls, which tell an API that refuses one call from an API that no longer works.
#pragma once

#include <string>
#include <vector>

#include "triage/examination.h"

namespace tensorhound {

// The rules' examples or, for an overload that has none, a few calls that obey its rules.
std::vector<Call> likely_valid_calls(std::span<const RuleSet> rules, const Library& library);

// As Python, a small call that the API accepts. Empty if none was found.
std::string find_control(const TestContext& context, const Deadline& deadline);

}  // namespace tensorhound
