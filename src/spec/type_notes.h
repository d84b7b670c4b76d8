// Reads the dtypes and ranks that a doc states for each parameter.
#pragma once

#include <string>
#include <vector>

#include "ir/signature.h"

namespace tensorhound {

// As rules: "x: A `float32` scalar" gives dtype(x) in [float32], and rank(x) == 0. They are only
// guesses, and some may not compile.
std::vector<std::string> rules_in_type_notes(std::string_view doc, const Signature& signature);

}  // namespace tensorhound
