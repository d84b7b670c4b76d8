#include "oracle/census.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "call/elements.h"

namespace tensorhound {
namespace {

constexpr double kLargestModest = 1e4;
constexpr double kSmallestModest = 1e-12;
constexpr double kSmallestNormalHalf = 0x1p-14;

void count_number(double number, double smallest, Census& census) {
  const double magnitude = std::abs(number);
  if (!std::isfinite(number)) {
    census.has_nonfinite = true;
  } else if (magnitude > kLargestModest || (magnitude > 0 && magnitude < smallest)) {
    census.has_extremes = true;
  }
}

void count_tensor(Tensor tensor, Census& census) {
  const DTypeTraits& dtype = traits(tensor.dtype);
  const bool repeats = tensor.layout == Layout::kExpanded && tensor.shape.elements() > 1;
  if (!repeats) tensor.layout = Layout::kContiguous;
  std::vector<double> parts = build_storage(tensor).parts;
  const double smallest = dtype.exponent_bits == 5 ? kSmallestNormalHalf : kSmallestModest;
  for (double& part : parts) {
    count_number(part, smallest, census);
    if (std::isfinite(part))
      census.largest_magnitude = std::max(census.largest_magnitude, std::abs(part));
    if (std::abs(part) > 0)
      census.smallest_magnitude = std::min(census.smallest_magnitude, std::abs(part));
    census.has_zeros |= part == 0 && !dtype.holds_whole_numbers();
    if (std::isnan(part)) part = HUGE_VAL;
  }
  std::ranges::sort(parts);
  const bool has_ties = repeats || std::ranges::adjacent_find(parts) != parts.end();
  census.has_ties |= has_ties;
  census.has_repeated_indices |= has_ties && dtype.category == Category::kInteger;
  const auto long_axes = std::ranges::count_if(tensor.shape, [](int64_t size) { return size > 1; });
  census.has_nonfinite_matrix |= !tensor.is_finite() && long_axes > 1;
}

}  // namespace

double epsilon_of(DType dtype) {
  return traits(dtype).holds_whole_numbers() ? 0 : std::ldexp(1.0, -traits(dtype).mantissa_bits);
}

Census take_census(const Call& call) {
  Census census;
  for (const Value& argument : call.arguments)
    census.has_dtype_argument |= argument.kind == Kind::kDType;
  for_each_tensor(call, [&](const Tensor& tensor) {
    const DTypeTraits& dtype = traits(tensor.dtype);
    const double count = tensor.shape.elements();
    ++census.tensors;
    census.elements += count;
    census.largest_tensor = std::max(census.largest_tensor, count);
    if (dtype.category == Category::kFloating) census.real_elements += count;
    if (epsilon_of(tensor.dtype) > epsilon_of(census.coarsest.value_or(DType::kBool)))
      census.coarsest = tensor.dtype;
    census.has_complex |= dtype.category == Category::kComplex;
    census.has_empty |= count == 0;
    census.has_views |= tensor.layout != Layout::kContiguous;
    census.has_expanded |= tensor.layout == Layout::kExpanded;
    census.has_exotic_types |= tensor.is_sparse() || dtype.category == Category::kQuantized ||
                               (dtype.category == Category::kFloating && dtype.bytes == 1);
  });
  return census;
}

Census count_elements(const Call& call) {
  Census census = take_census(call);
  for (const Value& argument : call.arguments) {
    for_each_leaf(argument, [&](const Value& leaf) {
      if (leaf.is_number()) count_number(leaf.number(), kSmallestModest, census);
      if (leaf.kind == Kind::kTensor) count_tensor(leaf.tensor, census);
    });
  }
  return census;
}

const Value* guard_against_zero(const Call& call) {
  for (const char* name : {"eps", "epsilon"}) {
    if (const auto index = call.signature->index_of(name)) return &call.effective(*index);
  }
  return nullptr;
}

}  // namespace tensorhound
