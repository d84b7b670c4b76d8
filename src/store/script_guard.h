// The parts of a finding's script that give it three outcomes: its symptom while the bug is there,
// status 0 once it has shown that the bug is gone, and status 125 when it cannot tell.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "store/finding.h"

namespace tensorhound {

// `git bisect run` skips a commit that gives it.
inline constexpr int kCannotTellStatus = 125;

inline constexpr std::string_view kWrongResultSymptom = "WRONG RESULT";
inline constexpr std::string_view kRaisedSymptom = "ONLY ONE SIDE RAISED";

// The last line of every script. Status 0 without these words proves nothing.
inline constexpr std::string_view kGoneWords = "The bug is gone.";
inline constexpr std::string_view kGoneLine = "print(\"The bug is gone.\")\n";
inline constexpr std::string_view kRefusalWords = "rejected:";
// Ends the line of a valid call, which a script makes after its own was refused.
inline constexpr std::string_view kControlComment = "  # must still work";

// How every script starts.
inline constexpr std::string_view kHeadingWords = "# Found by tensorhound in ";
std::string heading_of(const Finding& finding);

// Lines that turn every error but the finding's own into status 125.
std::string guard_against_other_errors(const Finding& finding);

// A line that lets the script import from these folders. Relative ones are under the current
// folder, or under the one that holds the workspace, so a script moves with its checkout.
std::string search_path_lines(std::span<const std::string> folders);

// Whether the library may fix the bug by rejecting the call. It may not if the call is valid and
// its result was wrong.
bool may_be_fixed_by_refusing(const Finding& finding);

// The `except` clause after the finding's call. It lets a refusal through only if it is a fix.
// `control` is a valid call, or empty. `assert_markers` are those of the library.
std::string refusal_clauses(const Finding& finding, const std::string& control,
                            std::span<const std::string> assert_markers = {});

// The end of a script in which one of two ways raised. `error` is what the suspect one raises now.
std::string verdict_on_raising(const Finding& finding, bool should_raise);

}  // namespace tensorhound
