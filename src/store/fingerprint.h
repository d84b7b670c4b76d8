// The identity of a finding: what kind of bug it is and where, without what varies from call to
// call. Users keep fingerprints in baselines and ids in bug reports, so neither may change.
#pragma once

#include <string>
#include <string_view>

#include "store/finding.h"

namespace tensorhound {

// Gives a finding of known kind its fingerprints and its id. `essence` tells it from the other bugs
// of that kind.
void set_identity(Finding& finding, std::string_view essence);

// For a finding whose oracle has changed since.
void refresh_identity(Finding& finding);

// Of two ways to make the same calls.
struct Disagreement {
  std::string operation;  // the dotted name that stands for the API and for its aliases
  std::string subject;    // what was compared
  std::string trigger;    // the class of input, or the error
  std::string loss{};     // of an imprecise result: how its digits are lost
};
// Leaves the fingerprint of version 1 to the caller.
void set_identity(Finding& finding, const Disagreement& disagreement);
// Reads that back, but for the loss.
Disagreement disagreement_in(const Finding& finding);

// The function in which a crash or a hang was met, or its API where none has a name.
std::string place_of_failure(const Finding& finding);

// Makes it a finding of its own, beside the one with its fingerprint that has this need.
void set_apart(Finding& finding, std::string_view unmet_need);
// The fingerprint that it had before that.
std::string_view family_of(std::string_view fingerprint);

// Shared by findings that bisection has put down to the same named part of a compiler. Any other
// finding is a group of its own.
std::string group_of(const Finding& finding);

std::string id_from(std::string_view text);

}  // namespace tensorhound
