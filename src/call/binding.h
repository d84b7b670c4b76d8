// Calls that someone else wrote: doc examples, a library's own samples, a user's arguments.
#pragma once

#include <optional>

#include "call/call.h"
#include "call/description.h"

namespace tensorhound {

// Passed as it is. A parameter that takes it takes any string.
inline constexpr std::string_view kAnyString = "<anything>";

// As Python passes them. An absent value stands for an object that no Value can express.
struct Arguments {
  std::vector<Value> positional;
  std::vector<std::pair<std::string, Value>> keywords;
};

struct WrittenCall {
  std::string api;
  std::optional<Arguments> construct{};
  Arguments invoke{};
};

// Matches arguments to parameters as Python would, and converts those that the library would
// convert. Nothing where the names or the count do not fit. The types may still not fit, and a list
// that no Value can express, such as a longer one, is left absent even where it is required.
std::optional<Call> bind_call(const WrittenCall& written, const SignaturePtr& signature,
                              const ApiDescription& api);

// Where the library converts numbers and lists to tensors, the same call with all of them converted
// that may be, in the first tensor's dtype where that holds them.
Call with_numbers_as_tensors(Call call);

}  // namespace tensorhound
