#pragma once

#include "store/finding.h"

namespace tensorhound {

// Before format 5, a workspace held these facts only as parts of a title and of a fingerprint.
Diagnosis diagnosis_in_words_of(const Finding& finding);

}  // namespace tensorhound
