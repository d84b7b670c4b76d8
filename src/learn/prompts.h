// What a language model is told about the rule language, in words and as a grammar.
#pragma once

#include <string>

#include "ir/signature.h"

namespace tensorhound {

enum class Wanted : uint8_t { kRules, kCalls };

std::string instructions_for(Wanted wanted);
// GBNF that admits a few lines of what is wanted, over this signature's own names.
std::string grammar_for(Wanted wanted, const Signature& signature);

}  // namespace tensorhound
