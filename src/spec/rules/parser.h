#pragma once

#include <string_view>

#include "spec/rules/expression.h"
#include "spec/rules/tokens.h"

namespace tensorhound {

// The depth of an expression's tree, which bounds the recursion of everything that reads one.
inline constexpr int kMaxNesting = 100;

// Reads one expression and stops before the first token that cannot continue it.
Expression parse_expression(TokenStream& tokens);

// The text must hold nothing else.
Expression parse_expression(std::string_view text);

}  // namespace tensorhound
