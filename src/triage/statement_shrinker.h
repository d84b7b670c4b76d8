// The shrinker's first stage. In a model, each step keeps every remaining relation true: it undoes
// a relation whole, picks another output, or makes an input of a value that no relation depends on.
#pragma once

#include "triage/shrinker.h"

namespace tensorhound {

Program shrink_statements(Program program, const FirstFailing& first_failing,
                          const Deadline& deadline);

}  // namespace tensorhound
