#include "oracle/severity.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tensorhound {
namespace {

constexpr double kManyTerms = 256;

// Where the tested mode is about as far off in float64, precision is not the cause.
bool is_off_in_float64_too(Facts& facts, const Spread& spread, const Comparison& comparison,
                           const Difference& at) {
  if (epsilon_of(comparison.precision()) == epsilon_of(DType::kFloat64)) return false;
  const Result& want = comparison.want()[at.result];
  const auto* wide =
      numbers_like(want, facts.outcome(facts.test.tested.then("in_float64")).results, at.result);
  const auto* truth = numbers_like(want, facts.outcome(truth_of(facts, spread)).results, at.result);
  return wide != nullptr && truth != nullptr &&
         16 * std::abs((*wide)[at.number] - (*truth)[at.number]) > comparison.error_at(at);
}

// Where the same call is far off on ordinary values too, neither range nor cancellation is the
// cause.
bool is_off_on_ordinary_values(Facts& facts, const Comparison& comparison) {
  const double epsilon = epsilon_of(comparison.precision());
  const Leniency leniency = {
      std::max(std::sqrt(epsilon), budgets_allowed_in(comparison.precision()) * epsilon), 1e-3};
  return std::ranges::any_of(
      std::array{std::pair(0.1, 0.9), std::pair(-3., 3.)}, [&](const auto& range) {
        const Outcome& got = facts.outcome(
            facts.test.tested.then("on_values_between", 0, range.first, range.second));
        const Outcome& want = facts.outcome(
            facts.test.trusted->then("on_values_between", 0, range.first, range.second));
        return returned(got) && returned(want) &&
               Comparison(got.results, want.results, facts.inputs, leniency).difference();
      });
}

// The terms of a derivative are as large as its other elements.
bool keeps_half_its_digits(const Facts& facts, const Comparison& comparison, const Difference& at) {
  const double size =
      facts.is_derivative() ? comparison.largest_of(at.result) : std::abs(comparison.want_at(at));
  return at.aspect == Aspect::kValue &&
         comparison.error_at(at) <=
             std::sqrt(epsilon_of(comparison.precision_of(at.result))) * size;
}

// No copy shows that a view is read at the wrong places, so there a total must look like one.
bool may_be_a_long_sum(const Facts& facts, const Comparison& comparison, const Difference& at) {
  constexpr double kFewestTerms = 16;
  const auto& numbers = comparison.want()[at.result].numbers;
  const double size = std::max(std::abs(comparison.got_at(at)), std::abs(comparison.want_at(at)));
  return size >= kFewestTerms * facts.inputs.largest_magnitude ||
         (numbers && facts.most_terms() >= kFewestTerms * static_cast<double>(numbers->size()));
}

NaiveCause likeliest_cause(const Facts& facts, const Comparison& comparison, const Difference& at) {
  const InputSummary& inputs = facts.inputs;
  const double terms = facts.most_terms();
  const double largest = std::max(1.0, inputs.largest_magnitude);
  // Widening a view copies it, so float64 cannot tell whether its layout is the cause.
  const double highest =
      inputs.has_views ? HUGE_VAL : std::min(inputs.least_range, comparison.highest_of(at.result));
  const double got = comparison.got_at(at);
  const double want = comparison.want_at(at);
  const double epsilon = epsilon_of(comparison.precision_of(at.result));
  if (at.aspect == Aspect::kValue && terms * epsilon > 0.01 && got * want > 0 &&
      (!inputs.has_views || may_be_a_long_sum(facts, comparison, at)) &&
      comparison.error_at(at) <=
          terms * epsilon * std::max({std::abs(got), std::abs(want), inputs.largest_magnitude}))
    return NaiveCause::kRunningTotal;
  // As a sum of squares, a power or an exponential does. Short of the end, it costs only digits.
  const bool is_lost = at.aspect == Aspect::kSpecial || got == 0;
  if (is_lost && (std::exp(2 * largest) * terms > highest ||
                  std::pow(inputs.smallest_magnitude, 4) * highest < 1))
    return NaiveCause::kRange;
  if (4 * comparison.error_at(at) < std::abs(want) &&
      std::pow(inputs.smallest_magnitude, 2) * highest < 1)
    return NaiveCause::kRange;
  if (at.aspect == Aspect::kSpecial)
    return std::isinf(got) && !inputs.has_views ? NaiveCause::kRange : NaiveCause::kNone;
  // Cancelling terms may be as large as the inputs' squares, or as those of their reciprocals.
  const double size = inputs.largest_magnitude == 0 ? 1 : inputs.largest_magnitude;
  const double term =
      inputs.has_views
          ? std::min(1.0, size)
          : std::max(largest, 1 / (facts.is_derivative() ? inputs.smallest_magnitude : size));
  const double product = inputs.has_views || terms == 1 ? term : term * term;
  if (comparison.error_at(at) <= 8 * epsilon * product ||
      keeps_half_its_digits(facts, comparison, at))
    return NaiveCause::kLostDigits;
  return NaiveCause::kNone;
}

}  // namespace

NaiveCause naive_cause_of(Facts& facts, const Spread& spread, const Comparison& comparison,
                          const Difference& difference) {
  // A NaN elsewhere is not what costs a few digits, but it may be behind anything worse.
  if (difference.budget == 0 || spread.step > 0 ||
      (facts.inputs.has_nonfinite && !keeps_half_its_digits(facts, comparison, difference)))
    return NaiveCause::kNone;
  const NaiveCause cause = likeliest_cause(facts, comparison, difference);
  if (cause == NaiveCause::kNone || is_off_in_float64_too(facts, spread, comparison, difference))
    return NaiveCause::kNone;
  // Many ordinary values are enough to fill a total.
  const bool is_of_a_total =
      cause == NaiveCause::kRunningTotal ||
      (difference.aspect == Aspect::kSpecial && facts.most_terms() > kManyTerms);
  return !is_of_a_total && is_off_on_ordinary_values(facts, comparison) ? NaiveCause::kNone : cause;
}

}  // namespace tensorhound
