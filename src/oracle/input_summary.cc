#include "oracle/input_summary.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "ir/elements.h"

namespace tensorhound {
namespace {

constexpr double kLargestModest = 1e4;
constexpr double kSmallestModest = 1e-12;
constexpr double kSmallestNormalHalf = 0x1p-14;

void count_number(double number, double smallest, InputSummary& inputs) {
  const double magnitude = std::abs(number);
  inputs.has_fractions |= std::isfinite(number) && number != std::round(number);
  inputs.has_negative_zeros |= number == 0 && std::signbit(number);
  if (!std::isfinite(number)) {
    inputs.has_nonfinite = true;
  } else if (magnitude > kLargestModest || (magnitude > 0 && magnitude < smallest)) {
    inputs.has_extremes = true;
  }
}

void count_tensor(Tensor tensor, InputSummary& inputs) {
  const DTypeTraits& dtype = traits(tensor.dtype);
  const bool repeats =
      tensor.is_periodic() || (tensor.layout == Layout::kExpanded && tensor.shape.elements() > 1);
  if (!repeats) tensor.layout = Layout::kContiguous;
  std::vector<double> parts = build_storage(tensor).parts;
  const double smallest = dtype.exponent_bits == 5 ? kSmallestNormalHalf : kSmallestModest;
  for (size_t at = 0; dtype.parts() == 2 && at + 1 < parts.size(); at += 2)
    inputs.has_nan_beside_infinity |= std::isnan(parts[at] + parts[at + 1]) &&
                                      (std::isinf(parts[at]) || std::isinf(parts[at + 1]));
  for (double& part : parts) {
    count_number(part, smallest, inputs);
    if (std::isfinite(part))
      inputs.largest_magnitude = std::max(inputs.largest_magnitude, std::abs(part));
    if (std::abs(part) > 0)
      inputs.smallest_magnitude = std::min(inputs.smallest_magnitude, std::abs(part));
    if (dtype.holds_whole_numbers())
      inputs.largest_integer = std::max(inputs.largest_integer, std::abs(part));
    inputs.has_subnormals |=
        part != 0 && dtype.exponent_bits >= 8 && std::abs(part) * dtype.highest < 4;
    inputs.exceeds_a_dtype |=
        dtype.highest > 2 * inputs.least_range && std::isfinite(part) && part != 0 &&
        (std::abs(part) > inputs.least_range || std::abs(part) * inputs.least_range < 4);
    inputs.has_zeros |= part == 0 && !dtype.holds_whole_numbers();
    if (std::isnan(part)) part = HUGE_VAL;
  }
  std::ranges::sort(parts);
  const bool has_ties = repeats || std::ranges::adjacent_find(parts) != parts.end();
  inputs.has_ties |= has_ties;
  // One place also has two indices, if they may count from the end.
  inputs.has_repeated_indices |=
      dtype.category == Category::kInteger &&
      (has_ties || (parts.size() > 1 && parts.front() < 0 && parts.back() >= 0));
}

}  // namespace

double epsilon_of(DType dtype) {
  return traits(dtype).holds_whole_numbers()
             ? 0
             : 1 / static_cast<double>(uint64_t{1} << traits(dtype).mantissa_bits);
}

InputSummary summarize_types(const Call& call) {
  InputSummary inputs;
  for (const Value& argument : call.arguments)
    inputs.has_dtype_argument |= argument.kind == Kind::kDType;
  for_each_tensor(call, [&](const Tensor& tensor) {
    const DTypeTraits& dtype = traits(tensor.dtype);
    const double count = tensor.shape.elements();
    ++inputs.tensors;
    inputs.elements += count;
    inputs.largest_tensor = std::max(inputs.largest_tensor, count);
    if (dtype.category == Category::kFloating) inputs.real_elements += count;
    inputs.has_float8 |= dtype.is_float8();
    if (!dtype.is_float8() &&
        epsilon_of(tensor.dtype) > epsilon_of(inputs.coarsest.value_or(DType::kBool)))
      inputs.coarsest = tensor.dtype;
    if (!dtype.holds_whole_numbers() && !dtype.is_float8())
      inputs.least_range = std::min(inputs.least_range, dtype.highest);
    inputs.has_complex |= dtype.category == Category::kComplex;
    inputs.has_empty |= count == 0;
    inputs.has_views |= tensor.layout != Layout::kContiguous;
    inputs.has_expanded |= tensor.layout == Layout::kExpanded;
    inputs.has_text |= is_text(tensor.form);
    inputs.has_exotic_types |= tensor.is_sparse() ||
                               (tensor.form != Form::kPlain && !is_text(tensor.form)) ||
                               dtype.category == Category::kQuantized;
  });
  return inputs;
}

InputSummary summarize_elements(const Program& program) {
  if (program.is_model()) return {};
  Call call;
  for (size_t index = 0; index < program.statements.size(); ++index) {
    const Call own = program.call_at(index);
    call.arguments.insert(call.arguments.end(), own.arguments.begin(), own.arguments.end());
  }
  InputSummary inputs = summarize_types(call);
  for (const Value& argument : call.arguments) {
    for_each_leaf(argument, [&](const Value& leaf) {
      if (leaf.is_number()) count_number(leaf.number(), kSmallestModest, inputs);
      if (leaf.kind == Kind::kInt)
        inputs.largest_integer = std::max(inputs.largest_integer, std::abs(leaf.number()));
      if (leaf.kind == Kind::kTensor) count_tensor(leaf.tensor, inputs);
    });
  }
  inputs.has_spikes = true;
  for_each_tensor(call,
                  [&](const Tensor& tensor) { inputs.has_spikes &= tensor.grid == Grid::kSpikes; });
  inputs.are_whole = !inputs.has_fractions && !inputs.has_nonfinite && !inputs.has_extremes;
  return inputs;
}

}  // namespace tensorhound
