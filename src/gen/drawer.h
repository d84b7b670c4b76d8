// The prior: how values are drawn before any rule has a say. Draws lean towards sizes and dtypes
// that the call already has, because most checks in a library compare one argument with another.
#pragma once

#include <vector>

#include "ir/call.h"
#include "support/random.h"

namespace tensorhound {

struct ValueLimits {
  std::vector<DType> dtypes;
  double max_elements = 4096;     // of one tensor
  bool has_layouts = true;        // else every dense tensor is contiguous
  bool is_plain = false;          // no edge values, and no layout that is_plain() rules out
  bool breaks_structure = false;  // of sparse and ragged tensors, in calls not meant to be valid
  bool has_scales = false;        // its quantised tensors carry a scale and a zero point
};

// The part of the limits in which every call is plain; they have no dtype where none is common.
ValueLimits plain_part(ValueLimits limits);

class Drawer {
 public:
  Drawer(uint64_t seed, const ValueLimits& limits);

  Random& random() { return random_; }
  const ValueLimits& limits() const { return limits_; }
  // Whether a tensor may hold strings is for its parameter's type to say.
  bool allows(DType dtype) const {
    return dtype == DType::kString || dtype_weights_[static_cast<size_t>(dtype)] > 0;
  }

  // Whether the call keeps to the limits on size and dtypes.
  bool is_within_limits(const Call& call) const;

  int64_t size(const Call& context);
  int64_t integer(const Call& context);
  double real();
  Value complex_number();
  size_t rank();
  DType dtype();
  Layout layout(const Type& type);
  Form form(const Type& type);
  void range(Tensor& tensor, const Call& context);
  Value leaf(Kind kind, const Type& type, const Call& context);
  // Given, not absent.
  Value value(const Type& type, const Call& context);
  // Absent or given.
  Value argument(const Parameter& parameter, const Call& context);

  // Of the right types and no more.
  Call call(const SignaturePtr& signature);
  // With few distinct sizes, the usual dtypes and few options: the likeliest to be valid.
  Call plain_call(const SignaturePtr& signature);

  // Null where there is none.
  const Tensor* some_tensor(const Call& call);

 private:
  Kind kind(KindSet kinds);
  Tensor tensor(const Type& type, const Call& context);
  int64_t size_in(const Call& call);

  Random random_;
  ValueLimits limits_;
  std::array<double, kDTypeCount> dtype_weights_{};
};

// No empty tensor, no huge number and nothing that is not finite.
bool is_ordinary(const Call& call);
// Only dense tensors of the dtypes that nearly every operator has.
bool has_common_types(const Call& call);
// Both of the above, and no tensor whose elements share memory. Libraries treat plain calls by
// their documented rules, and all others by a thicket of special cases.
bool is_plain(const Call& call);

}  // namespace tensorhound
