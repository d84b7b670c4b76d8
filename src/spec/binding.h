// Calls that someone else wrote: doc examples, a library's own samples, a user's arguments.
#pragma once

#include <optional>

#include "ir/api_description.h"
#include "ir/call.h"

namespace tensorhound {

// Passed as it is. A parameter that takes it takes any string.
inline constexpr std::string_view kAnyString = "<anything>";

// Matches arguments to parameters as Python would, and converts those that the library would
// convert. Nothing where the names or the count do not fit. The types may still not fit, and a list
// that no Value can express, such as a longer one, is left absent even where it is required.
std::optional<Call> bind_call(const WrittenCall& written, const SignaturePtr& signature,
                              const ApiDescription& api);

// Where the library converts numbers and lists to tensors, the same call with all of them converted
// that may be, in the first tensor's dtype where that holds them.
Call with_numbers_as_tensors(Call call);

}  // namespace tensorhound
