// Reads types out of text that was not written for us: "Optional[Tuple[int, int]]", "SymInt[2]?",
// "int or tuple of ints, optional".
#pragma once

#include <optional>
#include <string_view>

#include "ir/library.h"
#include "ir/signature.h"

namespace tensorhound {

// Nothing where the hint says nothing usable. A type without kinds where it names only what no
// Value can express, such as a callable.
std::optional<Type> type_from_hint(std::string_view hint, const Library& library);

// From a sentence such as "A `Tensor`. Must be one of the following types: `int32`, `int64`."
std::optional<Type> type_from_prose(std::string_view prose, const Library& library);

// The short strings that the text puts in quotes, in order and each once.
std::vector<std::string> quoted_strings(std::string_view text);

}  // namespace tensorhound
