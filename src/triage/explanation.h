#pragma once

#include <string>
#include <string_view>

#include "oracle/verdict.h"

namespace tensorhound {

// For a failure in numbers, what a maintainer can check: which element is off, by how much, and why
// the other side is trusted.
std::string explanation_of(const Failure& failure, std::string_view trust);

// An integer keeps all its digits.
std::string text_of_number(const Result& result, size_t number, int digits);

}  // namespace tensorhound
