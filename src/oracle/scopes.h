// What several oracles ask of a call, or do to one.
#pragma once

#include <algorithm>

#include "oracle/check.h"

namespace tensorhound {

inline bool has_parameter(const ApiDescription& api, std::string_view name) {
  return std::ranges::any_of(api.overloads, [&](const OverloadDescription& overload) {
    return std::ranges::any_of(overload.parameters, [&](const ParameterDescription& each) {
      return each.parameter.name == name;
    });
  });
}

inline bool is_class(const ApiDescription& api) {
  return !api.overloads.empty() && api.overloads.front().constructor_arity;
}

inline bool may_write(const ApiDescription& api) {
  return has_clause(api.contracts, api.name, Promise::kWrites);
}

// Elements that share their memory are then written more than once.
inline bool writes_to_expanded(const Contracts& contracts, const Call& call,
                               const InputSummary& inputs) {
  return inputs.has_expanded && is_promised(contracts, call, Promise::kWrites);
}

inline bool is_differentiable(const InputSummary& inputs) {
  return inputs.real_elements > 0 && !inputs.has_complex && !inputs.has_empty;
}

inline void make_contiguous(Call& call, const ApiTraits& /*traits*/, Random& /*random*/) {
  for_each_tensor(call, [](Tensor& tensor) {
    if (!tensor.is_sparse()) tensor.layout = Layout::kContiguous;
  });
}

inline void set_float_dtypes(Call& call, DType dtype) {
  for_each_tensor(call, [&](Tensor& tensor) {
    if (traits(tensor.dtype).category != Category::kFloating) return;
    tensor.dtype = dtype;
    tensor.fit_to_dtype();
  });
}

// To float64, where the API takes that.
inline void widen(Call& call, const ApiTraits& known, Random& random) {
  make_contiguous(call, known, random);
  if (known.takes_float64) set_float_dtypes(call, DType::kFloat64);
}

// A leaf of the graph may not be changed in place, so such an API gets copies.
inline Mode differentiable_mode(const ApiDescription& api) {
  const Mode copies = Mode().then("on_contiguous");
  return may_write(api) && can_run(copies, api.library) ? copies : Mode();
}

// Of a sum of the results. `variety` 0 weighs them all alike.
inline Mode gradient_of(const Mode& mode, int variety = 1) {
  return mode.then("loss", variety).then("gradient");
}

}  // namespace tensorhound
