#pragma once

#include "learn/vocabulary.h"

namespace tensorhound {

// Fills in the rule templates for the parameters of a signature.
Vocabulary build_vocabulary(const Usage& usage);

}  // namespace tensorhound
