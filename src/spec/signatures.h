// From the hints in an API's description to typed signatures.
#pragma once

#include <vector>

#include "ir/api_description.h"

namespace tensorhound {

// Overloads that differ only in their types become one. An overload that needs an argument which
// no Value can express is left out.
std::vector<Signature> signatures_of(const ApiDescription& api);

// Whether nothing described the parameter, which then admits both tensors and dtypes.
inline bool is_guessed(const Type& type) {
  return type.kinds.has_all({Kind::kTensor, Kind::kDType});
}

}  // namespace tensorhound
