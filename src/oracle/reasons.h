// Every reason why a check may give no verdict, as users read it. None is about one API, which is
// what contracts are for. docs/oracles.md explains each.
#pragma once

namespace tensorhound {

// Both sides may be right.
inline constexpr const char* kRounding = "rounding explains the difference";
inline constexpr const char* kIllConditioned = "ill-conditioned";
inline constexpr const char* kUnmeasured = "nearby inputs give no result";
inline constexpr const char* kOutOfRange = "a number is out of its dtype's range";
inline constexpr const char* kNoFiniteAnswer = "no finite answer";
inline constexpr const char* kNoSlope = "the function has no slope here";
inline constexpr const char* kVaries = "the result varies";
inline constexpr const char* kUndefined = "the result is undefined";
inline constexpr const char* kAsConverterSays = "it is on purpose, as ";
inline constexpr const char* kWarns = "the library warns of this input";

// The comparison says nothing of the tested side.
inline constexpr const char* kDoesNotApply = "the check does not apply";
inline constexpr const char* kOtherMeaning = "the two sides do not mean the same";
inline constexpr const char* kReferencesDisagree = "references disagree";
inline constexpr const char* kAsTheReference = "the reference does the same";
inline constexpr const char* kReportedElsewhere = "a simpler check fails first";
inline constexpr const char* kCanarySurvives = "a planted error goes unnoticed";

// There is nothing to compare.
inline constexpr const char* kTestedRefuses = "the tested mode refuses the call";
inline constexpr const char* kTrustedRefuses = "the trusted mode refuses the call";
inline constexpr const char* kModeDoesNotRun = "the mode does not run";
inline constexpr const char* kOutOfTime = "out of time";
inline constexpr const char* kOutOfMemory = "out of memory";
inline constexpr const char* kReturnsNothing = "the call returns nothing";
inline constexpr const char* kNoNumbers = "a result has no numbers";
inline constexpr const char* kResultOfType = "a result of type {} cannot be compared";
inline constexpr const char* kOnlyNaN = "a result is all NaN";

}  // namespace tensorhound
