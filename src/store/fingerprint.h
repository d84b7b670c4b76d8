// The identity of a finding: what kind of bug it is and where, without what varies from call to
// call. Users keep fingerprints in baselines and ids in bug reports, so neither may change.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "store/finding.h"

namespace tensorhound {

// By NaiveCause.
inline constexpr std::array<std::string_view, 4> kLossEndings = {"", "|range", "|running total",
                                                                 "|lost digits"};

// Gives a finding of known kind its fingerprints and its id. `essence` tells it from the other bugs
// of that kind.
void set_identity(Finding& finding, std::string_view essence);

// For a finding whose oracle has changed since.
void refresh_identity(Finding& finding);

// Of two ways to make the same calls, by its diagnosis. `operation` stands for the API and for its
// aliases, and `trigger` is the class of input, or the error. Leaves the fingerprint of version 1
// to the caller.
void set_identity_of_difference(Finding& finding, std::string_view operation,
                                std::string_view trigger);

// Makes it a finding of its own, beside the one with its fingerprint that has this need.
void set_apart(Finding& finding, std::string_view unmet_need);
// The fingerprint that it had before that.
std::string_view family_of(std::string_view fingerprint);

// Shared by findings that bisection has put down to the same named part of a compiler. Any other
// finding is a group of its own.
std::string group_of(const Finding& finding);

std::string id_from(std::string_view text);

}  // namespace tensorhound
