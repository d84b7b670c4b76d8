#include "oracle/programs/tracing.h"

#include <algorithm>
#include <cmath>

namespace tensorhound {
namespace {

// In the order in which the way lists them. The strides follow.
enum Fact : uint8_t { kItems, kIsRandom, kWritten, kStorage, kOffset, kStrides };

Layout layout_of(const Shape& shape, const Shape& strides) {
  Layout layout = Layout::kContiguous;
  int64_t dense = 1;
  for (size_t axis = strides.size(); axis-- > 0; dense *= shape[axis]) {
    if (shape[axis] < 2) continue;
    if (strides[axis] == 0) return Layout::kExpanded;
    if (strides[axis] != dense) layout = Layout::kTransposed;
  }
  return layout;
}

std::optional<DType> dtype_of_number(const Result& result) {
  if (result.type == "Python float") return DType::kFloat64;
  return result.type == "Python int" ? std::optional(DType::kInt64) : std::nullopt;
}

void read_elements(std::vector<double> numbers, TracedValue& value) {
  Tensor& tensor = *value.tensor;
  if (numbers.empty()) return;
  if (!std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); })) {
    tensor.fill = Fill::kSomeNonFinite;
    return;
  }
  if (numbers.size() > 1 && std::ranges::is_sorted(numbers)) tensor.fill = Fill::kSorted;
  std::ranges::sort(numbers);
  tensor.low = numbers.front();
  tensor.high = numbers.back();
  tensor.fit_to_dtype();
  value.elements = std::make_shared<const std::vector<double>>(std::move(numbers));
}

std::optional<TracedValue> read_value(const Result& result, const Result& listed) {
  if (!listed.numbers || listed.numbers->size() < kStorage || result.shape.size() > kMaxLength)
    return std::nullopt;
  std::vector<int64_t> facts;
  for (const double number : *listed.numbers) facts.push_back(saturate_to_int64(number));
  TracedValue value{.is_number = dtype_of_number(result).has_value(),
                    .items = static_cast<size_t>(facts[kItems]),
                    .written = static_cast<uint64_t>(facts[kWritten]),
                    .is_random = facts[kIsRandom] != 0};
  const auto dtype = value.is_number ? dtype_of_number(result) : dtype_named(result.type);
  if (!dtype || !result.numbers) return value;
  Tensor& tensor = value.tensor.emplace(Tensor{.dtype = *dtype, .shape = {}});
  for (const int64_t size : result.shape) tensor.shape.push_back(std::max<int64_t>(size, 0));
  read_elements(*result.numbers, value);
  if (facts.size() < kStrides) return value;
  value.storage = std::max<int64_t>(facts[kStorage], 0);
  value.offset = facts[kOffset];
  if (facts.size() != kStrides + result.shape.size()) return value;
  for (size_t at = kStrides; at < facts.size(); ++at) value.strides.push_back(facts[at]);
  tensor.layout = layout_of(tensor.shape, value.strides);
  return value;
}

}  // namespace

std::optional<ProgramTrace> read_trace(const Program& program, const Outcome& outcome) {
  const std::vector<size_t> live = program.live();
  const size_t inputs = program.inputs.size();
  if (!returned(outcome) || outcome.results.size() != 2 * (inputs + live.size()))
    return std::nullopt;
  ProgramTrace trace{std::vector<TracedValue>(inputs),
                     std::vector<TracedValue>(program.statements.size())};
  for (size_t at = 0; at < inputs + live.size(); ++at) {
    const auto value = read_value(outcome.results[2 * at], outcome.results[(2 * at) + 1]);
    if (!value) return std::nullopt;
    (at < inputs ? trace.inputs[at] : trace.results[live[at - inputs]]) = *value;
  }
  return trace;
}

}  // namespace tensorhound
