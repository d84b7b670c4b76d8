#include "oracle/losses.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "oracle/check.h"

namespace tensorhound {
namespace {

// A running total or a computed position may lose a step with each term, but should keep its first
// two digits.
constexpr double kMostBudgetsOfALongSum = 0x1p16;
// Of the inputs' size, in rounding steps, and the most that this size counts as.
constexpr double kCancelledSteps = 8;
constexpr double kLargestCancelledTerm = 16;
constexpr double kStepsOfAResidue = 1024;
constexpr int kNoiseSamples = 4;
constexpr double kTimesTheNoise = 8;
constexpr double kStepsInFloat32 = 16;
// Of the largest number in sight. A larger error is not put down to a detour through float32.
constexpr double kShareLostInFloat32 = 1e-3;

bool is_half(DType dtype) { return epsilon_of(dtype) > epsilon_of(DType::kFloat32); }

// What the same algorithm loses in float32, on inputs close by, scaled up to a 16-bit dtype.
Comparison with_noise_of_float32(Facts& facts, const Mode& own, const Comparison& comparison) {
  const double scale = epsilon_of(comparison.precision()) / epsilon_of(DType::kFloat32);
  std::vector<Mode> modes;
  for (int seed = 0; seed < kNoiseSamples; ++seed) {
    for (const Mode& mode : {own, own.then("in_float64")})
      modes.push_back(mode.then("nudged", seed, 1e-3, 0.0, 0.0).then("in_float32"));
  }
  Comparison noisy = comparison;
  const std::vector<const Outcome*> outcomes = facts.outcomes(modes);
  for (size_t index = 0; index < outcomes.size(); index += 2) {
    if (!returned(*outcomes[index]) || !returned(*outcomes[index + 1])) continue;
    const std::vector<Result>& wide = outcomes[index + 1]->results;
    std::vector<Result> scaled = outcomes[index]->results;
    for (size_t result = 0; result < scaled.size(); ++result) {
      const std::vector<double>* exact = numbers_like(scaled[result], wide, result);
      for (size_t at = 0; exact != nullptr && at < exact->size(); ++at) {
        double& number = (*scaled[result].numbers)[at];
        number = (*exact)[at] + (scale * (number - (*exact)[at]));
      }
    }
    noisy.add_spread(wide, scaled);
  }
  return noisy;
}

// A result near zero is often what is left of terms as large as the inputs, as in 1 + erf(x), or as
// the other elements of the result.
bool excuse_cancellation(Facts& facts, const Spread& spread, Comparison& comparison) {
  const double largest = facts.inputs.largest_magnitude;
  // The terms of a derivative also hold the weights of its loss.
  const double least = facts.is_derivative() ? kLargestCancelledTerm : largest > 0 ? 0 : 1;
  std::vector<double> terms(comparison.want().size(),
                            std::clamp(largest, least, kLargestCancelledTerm));
  for (size_t result = 0; result < terms.size() && facts.most_terms() > 1; ++result)
    terms[result] = std::max(terms[result], comparison.largest_of(result));
  const auto is_small = [&](const Difference& each) {
    const DType dtype = comparison.precision_of(each.result);
    const double steps = std::max(kCancelledSteps, budgets_allowed_in(dtype) / 32);
    return each.budget > 0 &&
           comparison.error_at(each) <= steps * epsilon_of(dtype) * terms[each.result];
  };
  // In 16 bits that would excuse too much, so the algorithm must show that it cancels.
  if (is_half(comparison.precision())) {
    Comparison hopeful = comparison;
    hopeful.excuse_where(is_small);
    const Mode& own = spread.is_trusted_wide ? facts.test.tested : *facts.test.trusted;
    if (hopeful.difference_in_numbers() ||
        with_noise_of_float32(facts, own, comparison).difference_in_numbers())
      return false;
  }
  return comparison.excuse_where(is_small);
}

// Kernels compute in float32 or wider, and may scale up what is left when terms cancel there. That
// shows beside a 16-bit input, or where the true result is zero throughout. The terms of such a
// result may have been normalised, and so be near 1 however small the inputs are.
bool excuse_residues(const Facts& facts, Comparison& comparison) {
  const double term = std::min(facts.inputs.largest_magnitude, kLargestCancelledTerm);
  const std::vector<double> sizes = comparison.largest_of_each();
  return !facts.api_traits.is_elementwise() && comparison.excuse_where([&](const Difference& each) {
    const DType dtype = comparison.precision_of(each.result);
    const bool is_zero = sizes[each.result] <= epsilon_of(DType::kFloat32) * term;
    const double step = std::min(epsilon_of(dtype), epsilon_of(DType::kFloat32)) *
                        (is_zero ? std::max(term, 1.0) : term);
    return each.budget > 0 && comparison.error_at(each) <= kStepsOfAResidue * step &&
           (is_half(dtype) || is_zero);
  });
}

// What does not depend on an input at all, as one element that is normalised, is only what is left
// when that input cancels. No nudge shows how large that may be.
bool excuse_cancelled_input(Facts& facts, const Spread& spread, Comparison& comparison) {
  const double largest = facts.inputs.largest_magnitude;
  if (facts.api_traits.is_elementwise() || !facts.inputs.coarsest) return false;
  const Outcome& other = facts.outcome(truth_of(facts, spread).then("with_shares", 0, 0.5));
  return comparison.excuse_where([&](const Difference& each) {
    if (each.budget == 0) return false;
    const auto* numbers = numbers_like(comparison.want()[each.result], other.results, each.result);
    const double step =
        std::min(epsilon_of(comparison.precision_of(each.result)), epsilon_of(DType::kFloat32));
    return numbers != nullptr && comparison.error_at(each) <= kStepsOfAResidue * step * largest &&
           std::abs((*numbers)[each.number] - comparison.want_at(each)) <= each.tolerance + 1e-9;
  });
}

// In 16 bits a running total is no honest way to sum, so those get nothing.
bool excuse_long_sums(const Facts& facts, Comparison& comparison) {
  const double budgets = std::min(2 * facts.most_terms(), kMostBudgetsOfALongSum);
  return comparison.excuse_where([&](const Difference& each) {
    return !is_half(comparison.precision_of(each.result)) &&
           comparison.error_at(each) <= budgets * each.budget;
  });
}

// A composite, or a derivative's formula, rounds after each of its operators. That is the library's
// way of computing, and no kernel's fault. A package's formula must do better, unless the rounding
// decides a step, as between two pixels. The user's own formula gets no allowance.
bool excuse_rounding_on_the_way(Facts& facts, const Spread& spread, Comparison& comparison) {
  const double epsilon = epsilon_of(comparison.precision());
  const bool may_lose = facts.api.is_of_the_library || facts.is_derivative();
  const bool is_measurable =
      spread.is_against_reference
          ? facts.is_derivative() && comparison.precision() == DType::kFloat32
          : facts.is_against_float64() && spread.is_trusted_wide;
  if ((!may_lose && facts.api.is_own_code) || !facts.test.program.is_one_call() || !is_measurable)
    return false;
  std::vector<Mode> modes;
  modes.reserve(kNoiseSamples);
  for (int seed = 0; seed < kNoiseSamples; ++seed)
    modes.push_back(
        facts.test.tested.then("with_noisy_operators", seed, epsilon).then("in_float64"));
  if (!can_run(modes.front(), facts.api.library)) return false;
  const std::vector<const Outcome*> runs = facts.outcomes(modes);
  const Outcome& wide = facts.outcome(facts.test.tested.then("in_float64"));
  return comparison.excuse_where([&](const Difference& each) {
    // What is still there in float64 is no rounding.
    const auto* exact = numbers_like(comparison.want()[each.result], wide.results, each.result);
    const double want = comparison.want_at(each);
    if (exact == nullptr || !(std::abs((*exact)[each.number] - want) <= each.tolerance))
      return false;
    return std::ranges::any_of(runs, [&](const Outcome* run) {
      const auto* numbers = numbers_like(comparison.want()[each.result], run->results, each.result);
      if (numbers == nullptr || each.aspect != Aspect::kValue) return false;
      const double noisy = (*numbers)[each.number];
      return may_lose ? comparison.error_at(each) <=
                            kTimesTheNoise * std::abs(noisy - (*exact)[each.number])
                      : std::abs(noisy - comparison.got_at(each)) <= each.budget;
    });
  });
}

// An option such as `eps` may be added to 1 in the dtype, which keeps few of its digits.
bool excuse_rounded_options(Facts& facts, const Spread& spread, Comparison& comparison) {
  const double step = epsilon_of(comparison.precision()) / 2;
  if (!facts.is_against_float64() || !spread.is_trusted_wide) return false;
  const auto is_small = [&](const Parameter&, const Value& value) {
    return value.kind == Kind::kFloat && value.real > step && value.real < 0.01;
  };
  return std::ranges::any_of(facts.arguments_where(is_small), [&](size_t index) {
    const double option = facts.test.program.statements.front().call.effective(index).real;
    const Outcome& rounded = facts.outcome(facts.test.trusted->with_argument(
        index, Value::of_float(std::nearbyint(option / step) * step)));
    return comparison.excuse_where([&](const Difference& each) {
      const auto* numbers =
          numbers_like(comparison.want()[each.result], rounded.results, each.result);
      return numbers != nullptr &&
             std::abs((*numbers)[each.number] - comparison.got_at(each)) <= each.tolerance;
    });
  });
}

// Without an input to nudge, only the size of the whole numbers tells how large the terms were.
bool excuse_unmeasured(const Facts& facts, Comparison& comparison) {
  return !facts.inputs.coarsest && comparison.excuse_where([&](const Difference& each) {
    const DType dtype = comparison.precision_of(each.result);
    return each.budget > 0 &&
           comparison.error_at(each) <= budgets_allowed_in(dtype) * epsilon_of(dtype) *
                                            std::max(1.0, facts.inputs.largest_magnitude);
  });
}

bool has_only_digits_of_float32(const std::vector<Result>& results) {
  const auto fits = [](double number) {
    return !(std::abs(number) <= traits(DType::kFloat32).highest) ||
           static_cast<float>(number) == number;
  };
  return std::ranges::all_of(results, [&](const Result& result) {
    return !result.numbers || std::ranges::all_of(*result.numbers, fits);
  });
}

// A change to one input that only float64 can hold is lost, where a larger one is not.
bool rounds_an_input_to_float32(Facts& facts) {
  const auto results_with = [&](size_t which, double share) -> const std::vector<Result>& {
    return facts.outcome(facts.test.trusted->then("with_one_nudged", which, share)).results;
  };
  for (size_t which = 0; which < facts.inputs.tensors; ++which) {
    const std::vector<Result>& base = results_with(which, 0);
    if (are_identical(base, results_with(which, 1e-11)) &&
        !are_identical(base, results_with(which, 1e-5)))
      return true;
  }
  return false;
}

// Kernels and their references often compute in float32 whatever they get.
bool excuse_detours_through_float32(Facts& facts, Comparison& comparison) {
  const std::vector<double> sizes = comparison.largest_of_each();
  const bool are_both_narrow =
      has_only_digits_of_float32(comparison.got()) && has_only_digits_of_float32(comparison.want());
  std::optional<bool> is_trusted_narrow;
  return comparison.excuse_where([&](const Difference& each) {
    if (each.budget == 0 ||
        epsilon_of(comparison.precision_of(each.result)) != epsilon_of(DType::kFloat64))
      return false;
    const double share =
        comparison.error_at(each) / std::max(sizes[each.result], facts.inputs.largest_magnitude);
    if (are_both_narrow && share <= kStepsInFloat32 * epsilon_of(DType::kFloat32)) return true;
    if (facts.api.is_of_the_library ||
        (each.aspect == Aspect::kValue && share > kShareLostInFloat32))
      return false;
    if (!is_trusted_narrow) is_trusted_narrow = rounds_an_input_to_float32(facts);
    return *is_trusted_narrow;
  });
}

// A kernel may add a small input to a larger number, and then compare or round the sum.
bool excuse_steps_within_rounding(Facts& facts, Comparison& comparison) {
  const InputSummary& inputs = facts.inputs;
  if (!inputs.coarsest || inputs.tensors < 2 || inputs.has_extremes || facts.is_derivative() ||
      !facts.is_against_float64())
    return false;
  const double nudge = epsilon_of(*inputs.coarsest) * std::max(1.0, inputs.largest_magnitude);
  const auto moved_by = [&](double step) {
    return facts.test.tested.then("nudged", 0, 0.0, 0.0, step).then("in_float64");
  };
  const std::vector<const Outcome*> runs =
      facts.outcomes(std::array{moved_by(nudge), moved_by(-nudge)});
  return comparison.excuse_where([&](const Difference& each) {
    const Result& want = comparison.want()[each.result];
    const double near = holds_whole_numbers(want) ? 0 : 2 * nudge;
    return comparison.error_at(each) > 32 * near &&
           std::ranges::any_of(runs, [&](const Outcome* run) {
             const auto* numbers = numbers_like(want, run->results, each.result);
             return numbers != nullptr &&
                    std::abs((*numbers)[each.number] - comparison.got_at(each)) <= near;
           });
  });
}

}  // namespace

std::string_view excuse_honest_losses(Facts& facts, const Spread& spread, Comparison& comparison) {
  std::string_view reason;
  if (comparison.excuse_rough(spread.rough_share,
                              facts.api_traits.is_elementwise() && spread.step == 0))
    reason = spread.reason;
  // Most of these cost further runs, so each is tried only while a difference is left.
  const auto attempt = [&](const auto& excuse) {
    if (comparison.difference_in_numbers() && excuse()) reason = kRounding;
  };
  const bool is_one_call = facts.test.program.is_one_call();
  if (spread.step == 0) {
    attempt([&] { return excuse_long_sums(facts, comparison); });
    attempt([&] { return excuse_unmeasured(facts, comparison); });
    attempt([&] { return excuse_residues(facts, comparison); });
    attempt([&] { return excuse_cancellation(facts, spread, comparison); });
    attempt([&] { return is_one_call && excuse_cancelled_input(facts, spread, comparison); });
    attempt([&] { return excuse_rounding_on_the_way(facts, spread, comparison); });
    attempt([&] { return excuse_rounded_options(facts, spread, comparison); });
    attempt([&] { return is_one_call && excuse_steps_within_rounding(facts, comparison); });
  }
  attempt([&] { return is_one_call && excuse_detours_through_float32(facts, comparison); });
  return reason;
}

}  // namespace tensorhound
