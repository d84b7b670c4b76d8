// What a failure needs of its input, such as "size>=1025" or "narrow". A fingerprint says where a
// bug is. These say which failures there are like the one that was seen, so that a known bug on
// long inputs does not hide a new one on all inputs. docs/ci.md lists the words.
#pragma once

#include <string>
#include <vector>

#include "store/finding.h"

namespace tensorhound {

using Needs = std::vector<std::string>;

// False where the fingerprint names the function at fault, or where shrinking leaves too much that
// is not needed.
bool is_told_by_its_input(const Finding& finding);

// Such a finding says nothing of what is at fault, and a converter often has several faults in one
// operator.
bool is_a_wrong_conversion(const Finding& finding);

// All that is not plain about its call, which is what it needs once that call is shrunk.
Needs needs_of(const Finding& finding);

// The first of the needs that a failure which has only `given` does without; empty if there is
// none.
std::string first_unmet(const Needs& needs, const Needs& given);

// What failures with either have in common.
Needs common_needs(const Needs& one, const Needs& other);

}  // namespace tensorhound
