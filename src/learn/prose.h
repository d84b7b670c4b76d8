// Candidate rules from what a library says in words. They are only guesses: like the templates,
// they are kept or dropped by running the library.
#pragma once

#include <string>
#include <vector>

#include "ir/signature.h"

namespace tensorhound {

// The mask of the parameters whose names are words of the text.
uint64_t parameters_named_in(std::string_view text, const Signature& signature);

// The comparisons in an error message or a doc, in the rule language: "Expected self.size(1) ==
// 2 * k" and "`n` must be divisible by `groups`".
std::vector<std::string> comparisons_in(std::string_view text, const Signature& signature);

// The tests that a message with this number in it might come from.
std::vector<std::string> tests_against(int64_t number, std::string_view message,
                                       const Signature& signature);

// The whole numbers that stand alone in the text.
std::vector<int64_t> numbers_in(std::string_view text);

}  // namespace tensorhound
