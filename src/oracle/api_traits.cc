#include "oracle/api_traits.h"

#include <algorithm>
#include <array>
#include <bit>

#include "oracle/comparison.h"

namespace tensorhound {
namespace {

constexpr size_t kSurveysThatClearAnOption = 8;

std::vector<std::string> options_at_default(const Call& call) {
  std::vector<std::string> names;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = call.signature->parameters[index];
    if (parameter.is_optional && call.effective(index) == parameter.default_value)
      names.push_back(parameter.name);
  }
  return names;
}

bool has_elements(const Outcome& outcome) {
  return std::ranges::any_of(outcome.results, [](const Result& result) {
    return result.numbers && !result.numbers->empty();
  });
}

}  // namespace

bool shows_the_heap(const Outcome& outcome) {
  constexpr std::array<double, 2> kSoil = {std::bit_cast<float>(uint32_t{0x41414141}),
                                           std::bit_cast<double>(uint64_t{0x4141414141414141})};
  return std::ranges::any_of(outcome.results, [&](const Result& result) {
    return result.numbers &&
           std::ranges::find_first_of(*result.numbers, kSoil) != result.numbers->end();
  });
}

bool ApiTraits::is_repeatable(const Call& call) const {
  if (is_repeatable() || leaves_results_unwritten()) return is_repeatable();
  return std::ranges::any_of(options_at_default(call), [&](const std::string& name) {
    const auto found = without_option.find(name);
    return found != without_option.end() && found->second.random == 0 &&
           found->second.all >= kSurveysThatClearAnOption;
  });
}

std::vector<Mode> ApiTraits::survey_modes(const InputSummary& inputs) const {
  std::vector<Mode> modes = {on_clean_heap({}), on_clean_heap({}), on_soiled_heap({})};
  if (!mixes_elements && inputs.tensors > 0 && !inputs.has_empty && !inputs.has_nonfinite &&
      !inputs.has_extremes)
    modes.insert(modes.end(), {Mode().then("all_at_once", 3), Mode().then("one_by_one", 3)});
  return modes;
}

void ApiTraits::add_survey(const Call& call, const InputSummary& inputs,
                           std::span<const Outcome> seen) {
  if (!std::ranges::all_of(seen.first(3), returned)) return;
  ++surveyed;
  const auto is_none = [](const Result& result) { return result.class_name == "NoneType"; };
  without_result += std::ranges::all_of(seen[0].results, is_none) ? 1 : 0;
  takes_float64 |= inputs.coarsest == DType::kFloat64;
  // Now and then malloc hands out a block that it has not filled, which is no sign of randomness.
  const bool is_random =
      !are_identical(seen[0].results, seen[1].results) && !shows_the_heap(seen[2]);
  for (const std::string& name : options_at_default(call)) {
    without_option[name].all += has_elements(seen[0]) ? 1 : 0;
    without_option[name].random += is_random ? 1 : 0;
  }
  if (is_random) {
    ++random;
  } else if (const Comparison heaps(seen[2].results, seen[0].results, inputs, {});
             has_elements(seen[0]) && !heaps.difference_in_shapes()) {
    ++filled;
    unwritten += heaps.differs_throughout() ? 1 : 0;
  }
  if (seen.size() == 3 || !std::ranges::all_of(seen, returned)) return;
  // A single row may hide that it mixes along other axes, but a smaller result shows it.
  if (!seen[0].results.empty() && seen[0].results.front().numbers &&
      static_cast<double>(seen[0].results.front().numbers->size()) < inputs.largest_tensor) {
    mixes_elements = true;
    return;
  }
  const auto difference =
      Comparison(seen[3].results, seen[4].results, inputs,
                 {.relative = inputs.coarsest && epsilon_of(*inputs.coarsest) > 1e-4 ? 0.1 : 0.01,
                  .floor = 1e-3})
          .difference();
  mixes_elements = difference && difference->aspect != Aspect::kSpecial;
  ++elementwise;
}

void ApiTraits::add_types_of(const Call& call) {
  for_each_tensor(call, [&](const Tensor& tensor) {
    takes_tensors = true;
    if (tensor.shape.elements() == 0) return;
    takes_sparse |= tensor.is_sparse();
    takes_quantized |= traits(tensor.dtype).category == Category::kQuantized;
    takes_float8 |= traits(tensor.dtype).is_float8();
  });
}

}  // namespace tensorhound
