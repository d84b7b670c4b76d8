// The identity of a finding. Version 2 is version 1 with what that left out: the namespace and the
// dimension of an operation, and the oracle. It follows from a finding's stored fields alone, so a
// migrated finding is recognised when it is found again.
#pragma once

#include <string>
#include <string_view>

#include "store/finding.h"

namespace tensorhound {

inline constexpr std::string_view kFingerprintV1Prefix = "v1|";

// Gives a finding of known kind both its fingerprints and its id. `operation` is the dotted name
// that stands for the API of a comparison and for its aliases.
void set_identity(Finding& finding, std::string_view essence_v1, std::string_view operation = "");

// For a finding whose oracle has changed since.
void refresh_identity(Finding& finding, std::string_view operation = "");

// Version 2, from version 1 and the other fields.
std::string fingerprint_of(const Finding& finding, std::string_view operation);

// What a migration gives it, which cannot ask the library for aliases.
inline std::string fingerprint_by_own_name(const Finding& finding) {
  return fingerprint_of(finding, finding.api);
}

// Shared by findings that bisection has put down to the same named part of a compiler. Any other
// finding is a group of its own.
std::string group_of(const Finding& finding);

std::string id_from(std::string_view text);

}  // namespace tensorhound
