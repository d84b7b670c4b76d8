#pragma once

#include <string>
#include <string_view>

namespace tensorhound {

// The function that a person would name for a demangled symbol: no return type, template arguments,
// parameters or clone suffix. A lambda, and a template instantiated over one, belong to the
// function that wrote the lambda.
std::string function_name(std::string_view demangled);

// Whether the symbol is such a template, whose code then lies in another file than its owner's.
bool is_template_over_lambda(std::string_view demangled);

}  // namespace tensorhound
