#include "oracle/layer_judge.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace tensorhound {
namespace {

// A mask holds such numbers in place of infinity.
constexpr double kMaskedSize = 1e30;
constexpr double kRoughShareOfAValue = 0.5;

// A kernel may cancel terms inside, where no shaking reaches. They are about as large as a usual
// element of its result.
void add_rounding_of_usual_size(const Result& want, Comparison& comparison) {
  std::vector<double> sizes;
  for (const double number : *want.numbers) {
    if (number != 0 && std::abs(number) < std::min(kMaskedSize, comparison.highest_of(0) / 8))
      sizes.push_back(std::abs(number));
  }
  if (sizes.empty() || holds_whole_numbers(want)) return;
  // Not the median, which is next to nothing after an activation that shuts most units off.
  const double mean = std::reduce(sizes.begin(), sizes.end()) / static_cast<double>(sizes.size());
  const auto filled = [&](double number) {
    return std::vector{Result{.numbers = std::vector(want.numbers->size(), number)}};
  };
  comparison.add_spread(filled(0), filled(mean * epsilon_of(comparison.precision())));
}

std::optional<Difference> overflow_in(const Result& got, const Result& want) {
  for (size_t number = 0; number < want.numbers->size(); ++number) {
    if (std::isinf((*got.numbers)[number]) && std::abs((*want.numbers)[number]) < kMaskedSize)
      return Difference{.aspect = Aspect::kSpecial, .number = number};
  }
  return std::nullopt;
}

std::string limit_broken_by(const Figures& figures, const Limits& limits) {
  for (const auto& [name, figure, limit, sign] :
       {std::tuple("largest error", figures.largest_error, limits.largest_error, 1),
        {"relative error", figures.relative_error, limits.relative_error, 1},
        {"cosine", figures.cosine, limits.cosine, -1},
        {"top-1 agreement", figures.top1, limits.top1, -1}}) {
    if (limit && sign * figure > sign * *limit)
      return fmt::format("its {} is {:.6g}, and must be at {} {}", name, figure,
                         sign > 0 ? "most" : "least", *limit);
  }
  return "";
}

// A script is to fail until that element has at least half of its error taken away.
Difference worst_element_of(const Comparison& comparison) {
  Difference worst{Aspect::kValue};
  for (Difference at{Aspect::kValue}; at.number < comparison.want().front().numbers->size();
       ++at.number) {
    if (std::isfinite(comparison.want_at(at)) && !std::isfinite(comparison.got_at(at)))
      return {Aspect::kSpecial, 0, at.number};
    at.tolerance = comparison.error_at(at) / 2;
    if (at.tolerance > worst.tolerance) worst = at;
  }
  return worst;
}

JudgedValue judge_value(const ModelRun& run, const ModelValue& value, const Result& got,
                        const Result& want, const std::vector<Result>& nearby) {
  const DType dtype = precision_of(*run.mode);
  const bool is_half = run.mode->kind == "half";
  const auto failure = [&](const Difference& difference) {
    return Failure{difference, {.results = {got}}, {.results = {want}}};
  };
  // Through many layers, one kink that rounding crosses moves a whole gradient.
  const bool is_estimate = value.is_gradient && run.first_watched != 0U;
  Comparison comparison(
      {got}, {want}, {.coarsest = dtype},
      {.relative = is_estimate ? budgets_allowed_in(dtype) * epsilon_of(dtype) : 0});
  if (const auto shapes = comparison.difference_in_shapes()) {
    if (std::ranges::count(nearby, want.shape, &Result::shape) == std::ssize(nearby))
      return {value, failure(*shapes)};
    return {value, Inconclusive{kIllConditioned, true}};
  }
  if (const auto dtypes = comparison.difference_in_dtypes(); dtypes && !is_half)
    return {value, failure(*dtypes)};
  if (!comparison.has_numbers(0) || want.numbers->empty()) return {value, Inconclusive{kNoNumbers}};
  if (std::string broken = value.is_output ? limit_broken_by(value.figures, run.limits) : "";
      !broken.empty())
    return {.value = value,
            .verdict = failure(worst_element_of(comparison)),
            .broken_limit = std::move(broken)};
  // A complex value has no figures that a limit could hold, so it is judged by rounding.
  if (run.is_lossy && value.figures.elements > 0 &&
      std::ranges::any_of(*want.numbers, [](double x) { return std::isfinite(x); }))
    return {value, Agree()};
  add_rounding_of_usual_size(want, comparison);
  for (const Result& each : nearby) comparison.add_spread({want}, {each});
  const bool is_rough = comparison.excuse_rough(kRoughShareOfAValue, false);
  JudgedValue judged{value, Agree(), comparison.most_budgets_in(0)};
  judged.has_nan = std::ranges::any_of(*want.numbers, [](double x) { return std::isnan(x); });
  if (const auto difference = comparison.difference_in_numbers()) {
    judged.verdict = failure(*difference);
  } else if (const auto overflow = is_half ? overflow_in(got, want) : std::nullopt) {
    judged.verdict = failure(*overflow);
    judged.overflows = true;
  } else if (judged.has_nan &&
             std::ranges::none_of(*want.numbers, [](double x) { return std::isfinite(x); })) {
    judged.verdict = Inconclusive{kOnlyNaN};
  } else if (is_rough || comparison.has_vacuous_budget()) {
    judged.verdict = Inconclusive{kIllConditioned, true};
  }
  return judged;
}

std::vector<Result> results_at(size_t index, std::span<const Outcome> shaken) {
  std::vector<Result> nearby;
  for (const Outcome& each : shaken) {
    if (index < each.results.size()) nearby.push_back(each.results[index]);
  }
  return nearby;
}

// Its largest number has the wrong sign, or each whole number is off by one.
Result with_a_canary(Result result) {
  std::vector<double>& numbers = *result.numbers;
  if (holds_whole_numbers(result)) {
    for (double& number : numbers) number = std::max(number + 1, std::nextafter(number, HUGE_VAL));
    return result;
  }
  double& largest = *std::ranges::max_element(
      numbers, {}, [](double x) { return std::isfinite(x) ? std::abs(x) : -1; });
  largest = largest == 0 || !std::isfinite(largest) ? 1 : -largest;
  return result;
}

}  // namespace

DType precision_of(const AsIsMode& mode) {
  return mode.kind == "half" ? dtype_named(mode.name).value_or(DType::kFloat16) : DType::kFloat32;
}

std::vector<JudgedValue> judge_layers(const ModelRun& run, const SampledRuns& runs,
                                      std::span<const Outcome> shaken) {
  std::vector<JudgedValue> judged;
  judged.reserve(runs.values.size());
  for (size_t index = 0; index < runs.values.size(); ++index)
    judged.push_back(judge_value(run, runs.values[index], runs.tested.results[index],
                                 runs.trusted.results[index], results_at(index, shaken)));
  return judged;
}

void plant_canaries(const ModelRun& run, const SampledRuns& runs, std::span<const Outcome> shaken,
                    std::vector<JudgedValue>& judged) {
  for (size_t index = 0; index < judged.size(); ++index) {
    if (!std::holds_alternative<Agree>(judged[index].verdict)) continue;
    const JudgedValue spoiled =
        judge_value(run, runs.values[index], with_a_canary(runs.tested.results[index]),
                    runs.trusted.results[index], results_at(index, shaken));
    if (!is_failure(spoiled.verdict)) judged[index].verdict = Inconclusive{kCanarySurvives, true};
  }
}

}  // namespace tensorhound
