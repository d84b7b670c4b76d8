// The very elements of a tensor in a user's example. A recipe that is changed in any way that says
// something of its elements no longer has them. With shorter axes or another layout it still does.
#pragma once

#include "ir/elements.h"

namespace tensorhound {

struct GivenElements {
  Tensor recipe;
  Storage storage;
};

// They are kept until the process ends, and equal ones only once. False, and no change, if the
// storage does not fit the tensor's shape.
bool give_elements(Tensor& tensor, Storage storage);

bool has_given_elements(const Tensor& tensor);
// Its strides too are those that were given.
bool is_as_given(const Tensor& tensor);
// In row-major order. Only where it has given elements.
std::vector<double> given_parts(const Tensor& tensor);

}  // namespace tensorhound
