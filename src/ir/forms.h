// The forms of a tensor other than the plain one: strings, ragged rows, variables and broken
// indices. A library's dialect has a pattern for each, which the worker and a script both fill in.
#pragma once

#include <optional>
#include <string>

#include "ir/tensor.h"

namespace tensorhound {

// For a quantised tensor that has a scale or a zero point of its own.
inline constexpr std::string_view kScaledPattern = "scaled";

struct FormParts {
  std::string_view pattern;  // its name in Dialect::forms
  // For {tensor}. Strings have none.
  std::optional<Tensor> dense;
  // For {structure}, a literal of Python: the strings, the lengths of the rows, the row splits, one
  // element's index, or the scale and the zero point.
  std::string structure;
};

// Nothing for a plain tensor without a scale, or for one whose shape is too small to have its form.
std::optional<FormParts> parts_of_form(const Tensor& tensor);

// The same elements, in the plain form.
Tensor without_form(Tensor tensor);

}  // namespace tensorhound
