// What a call's values are like, as far as that decides whether its result can be judged.
#pragma once

#include <optional>

#include "ir/program.h"

namespace tensorhound {

struct InputSummary {
  size_t tensors = 0;
  double elements = 0;
  double real_elements = 0;
  double largest_tensor = 0;
  double largest_magnitude = 0;     // of the finite elements
  double smallest_magnitude = 1;    // of those that are not zero, if that is less
  std::optional<DType> coarsest{};  // of the dtypes that round
  bool has_complex = false;
  bool has_empty = false;
  bool has_views = false;
  bool has_expanded = false;
  bool has_dtype_argument = false;
  bool has_guard = false;         // against dividing by zero
  bool has_exotic_types = false;  // sparse, quantised or of eight bits
  // These come from the elements, and are false until summarize_elements().
  bool has_nonfinite = false;
  bool has_nonfinite_matrix = false;
  bool has_extremes = false;  // so large or so small that intermediate results leave the range
  bool has_zeros = false;
  bool has_ties = false;
  bool has_repeated_indices = false;
};

// Quick, since it reads only the recipes.
InputSummary summarize_types(const Call& call);
// Of all its calls together. Nothing for a model, whose values only its library draws.
InputSummary summarize_elements(const Program& program);

// The gap between 1 and the next number; 0 for a dtype that does not round.
double epsilon_of(DType dtype);

// The call's guard against dividing by zero, given or by default; null if the API has none.
const Value* guard_against_zero(const Call& call);

}  // namespace tensorhound
