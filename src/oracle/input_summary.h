// What a call's values are like, as far as that decides whether its result can be judged.
#pragma once

#include <cmath>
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
  double least_range = HUGE_VAL;    // the largest number that all of those hold
  bool has_complex = false;
  bool has_empty = false;
  bool has_views = false;
  bool has_expanded = false;
  bool has_dtype_argument = false;
  bool has_exotic_types = false;  // sparse, quantised, or of a form that is no text
  bool has_float8 = false;        // which is taken to be exact, as whole numbers are
  bool has_text = false;
  // These come from the elements, and are false until summarize_elements().
  bool has_nonfinite = false;
  bool has_extremes = false;  // so large or so small that intermediate results may leave the range
  bool has_subnormals = false;   // which a library may take for zeros
  bool exceeds_a_dtype = false;  // the values of one tensor lie outside the range of another
  bool has_spikes = false;       // in every tensor
  bool has_fractions = false;
  bool are_whole = false;      // all elements and numbers are finite whole numbers
  double largest_integer = 0;  // among the elements and numbers whose type is an integer's
  bool has_zeros = false;
  bool has_negative_zeros = false;
  bool has_nan_beside_infinity = false;  // as the parts of one complex number
  bool has_ties = false;
  bool has_repeated_indices = false;
};

// Quick, since it reads only the recipes.
InputSummary summarize_types(const Call& call);
// Of all its calls together. Nothing for a model, whose values only its library draws.
InputSummary summarize_elements(const Program& program);

// The gap between 1 and the next number; 0 for a dtype that does not round.
double epsilon_of(DType dtype);

}  // namespace tensorhound
