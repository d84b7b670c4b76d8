#include "oracle/budget.h"

#include <algorithm>
#include <cmath>
#include <span>
#include "oracle/check.h"
#include "oracle/excuses.h"

namespace tensorhound {
namespace {

constexpr int kNudgeSeeds = 6;
constexpr size_t kNudgesAtOnce = 4;
// A running total or a computed position may lose a step with each term, but should keep its first
// two digits.
constexpr double kMostBudgetsOfALongSum = 0x1p16;
// Of the inputs' size, in rounding steps, and the most that this size counts as.
constexpr double kCancelledSteps = 8;
constexpr double kLargestCancelledTerm = 16;
constexpr double kStepsOfAResidue = 1024;
constexpr int kNoiseSamples = 4;
constexpr double kTimesTheNoise = 8;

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
// shows beside a 16-bit input, or where the true result is zero throughout.
bool excuse_residues(const Facts& facts, Comparison& comparison) {
  const double term = std::min(facts.inputs.largest_magnitude, kLargestCancelledTerm);
  std::vector<bool> is_zero(comparison.want().size());
  for (size_t result = 0; result < is_zero.size(); ++result)
    is_zero[result] = comparison.largest_of(result) <= epsilon_of(DType::kFloat32) * term;
  return !facts.api_traits.is_elementwise() && comparison.excuse_where([&](const Difference& each) {
    const DType dtype = comparison.precision_of(each.result);
    const double step = std::min(epsilon_of(dtype), epsilon_of(DType::kFloat32)) * term;
    return each.budget > 0 && comparison.error_at(each) <= kStepsOfAResidue * step &&
           (is_half(dtype) || is_zero[each.result]);
  });
}

// What does not depend on an input at all, as one element that is normalised, is only what is left
// when that input cancels. No nudge shows how large that may be.
bool excuse_cancelled_input(Facts& facts, const Spread& spread, Comparison& comparison) {
  const double largest = facts.inputs.largest_magnitude;
  if (facts.api_traits.is_elementwise() || !facts.inputs.has_guard) return false;
  const Outcome& other = facts.outcome(truth_of(facts, spread).then("with_shares", 0, 0.5));
  return comparison.excuse_where([&](const Difference& each) {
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
// way of computing, and no kernel's fault. A user's own formula gets no such allowance.
bool excuse_rounding_on_the_way(Facts& facts, const Spread& spread, Comparison& comparison) {
  const double epsilon = epsilon_of(comparison.precision());
  if (!facts.api.is_of_the_library || !facts.test.program.is_one_call() ||
      !facts.is_against_float64() || !spread.is_trusted_wide)
    return false;
  std::vector<Mode> modes;
  modes.reserve(kNoiseSamples);
  for (int seed = 0; seed < kNoiseSamples; ++seed)
    modes.push_back(
        facts.test.tested.then("with_noisy_operators", seed, epsilon).then("in_float64"));
  if (!can_run(modes.front(), facts.api.library)) return false;
  const std::vector<const Outcome*> runs = facts.outcomes(modes);
  return comparison.excuse_where([&](const Difference& each) {
    const double want = comparison.want_at(each);
    return std::ranges::any_of(runs, [&](const Outcome* run) {
      const auto* numbers = numbers_like(comparison.want()[each.result], run->results, each.result);
      const double moved = numbers == nullptr ? 0 : std::abs((*numbers)[each.number] - want);
      return each.aspect == Aspect::kValue && comparison.error_at(each) <= kTimesTheNoise * moved;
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
  return std::ranges::any_of(arguments_where(facts, is_small), [&](size_t index) {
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

// Without an input to nudge, only the result's own size tells how large its terms were.
bool excuse_unmeasured(const Facts& facts, Comparison& comparison) {
  return !facts.inputs.coarsest && comparison.excuse_where([&](const Difference& each) {
    const DType dtype = comparison.precision_of(each.result);
    return each.budget > 0 &&
           comparison.error_at(each) <= budgets_allowed_in(dtype) * epsilon_of(dtype) *
                                            std::max(1.0, facts.inputs.largest_magnitude);
  });
}

// One side may round a number among the arguments to the dtype, and the other not.
void add_spread_of_scalars(Facts& facts, const Mode& truth, Comparison& comparison) {
  if (!facts.test.program.is_one_call()) return;
  const Call& call = facts.test.program.statements.front().call;
  const double epsilon = epsilon_of(comparison.precision());
  // Even a round threshold is missed by a step, where a small term vanishes beside a large one.
  const bool compares_a_sum = facts.inputs.tensors > 1 && facts.inputs.has_extremes &&
                              comparison.want().front().type.ends_with("bool");
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Value& scalar = call.effective(index);
    if (scalar.kind != Kind::kFloat || !std::isnormal(scalar.real) ||
        (scalar.real * 16 == std::round(scalar.real * 16) && !compares_a_sum))
      continue;
    // Only the rounded number itself can be equal to an element.
    const double step = std::ldexp(epsilon, std::ilogb(scalar.real));
    for (const double moved : {scalar.real * (1 + epsilon), scalar.real * (1 - epsilon),
                               std::nearbyint(scalar.real / step) * step}) {
      if (!comparison.difference_in_numbers()) return;
      const Outcome& nearby = facts.outcome(truth.with_argument(index, Value::of_float(moved)));
      if (returned(nearby)) comparison.add_spread(facts.outcome(truth).results, nearby.results);
    }
  }
}

}  // namespace

Mode truth_of(Facts& facts, const Spread& spread) {
  const Mode& trusted = *facts.test.trusted;
  const bool is_as_wide =
      !facts.inputs.coarsest || epsilon_of(*facts.inputs.coarsest) == epsilon_of(DType::kFloat64);
  if (is_as_wide || spread.is_trusted_wide || spread.step > 0) return trusted;
  const Outcome& wide = facts.outcome(trusted.then("in_float64"));
  const bool fits =
      returned(wide) &&
      !Comparison(wide.results, facts.want().results, facts.inputs, {}).difference_in_shapes();
  return fits || wide.status == Status::kNotRun ? trusted.then("in_float64") : trusted;
}

std::vector<Mode> nudges_of(const Mode& mode, const Facts& facts, DType dtype, double step) {
  const double share = step > 0 ? 0 : epsilon_of(dtype);
  // An algorithm that mixes elements rounds each at the size of the largest.
  const double share_of_largest = facts.api_traits.is_elementwise() ? 0 : share / 2;
  std::vector<Mode> modes;
  for (int seed = 0; facts.inputs.coarsest && seed < kNudgeSeeds; ++seed) {
    for (const double sign : {1, -1})
      modes.push_back(
          mode.then("nudged", seed, sign * share, sign * share_of_largest, sign * step));
  }
  return modes;
}

std::optional<Inconclusive> measure_budgets(Facts& facts, const Spread& spread,
                                            Comparison& comparison) {
  const Mode truth_mode = truth_of(facts, spread);
  const Outcome& truth = facts.outcome(truth_mode);
  if (!returned(truth)) return Inconclusive{"a nearby input gives no result", true};
  comparison.add_own_error(truth.results);
  // The inputs are widened first, or a nudge would be rounded away.
  const bool is_wide = spread.is_trusted_wide || truth_mode != *facts.test.trusted;
  std::vector<Mode> modes = spread.estimates;
  for (const Mode& nudge :
       nudges_of(*facts.test.trusted, facts, comparison.precision(), spread.step))
    modes.push_back(is_wide ? nudge.then("in_float64") : nudge);
  size_t answers = 0;
  for (size_t first = 0; first < modes.size() && comparison.difference_in_numbers();
       first += kNudgesAtOnce) {
    const auto some =
        std::span(modes).subspan(first, std::min(kNudgesAtOnce, modes.size() - first));
    for (const Outcome* nearby : facts.outcomes(some)) {
      if (nearby->status == Status::kRaised) continue;
      if (!returned(*nearby)) return Inconclusive{"a nearby input gives no result", true};
      comparison.add_spread(truth.results, nearby->results);
      ++answers;
    }
  }
  if (spread.step == 0) add_spread_of_scalars(facts, truth_mode, comparison);
  if (!comparison.difference_in_numbers() || 2 * answers >= modes.size()) return std::nullopt;
  return Inconclusive{"most nearby inputs are refused", true};
}

std::string_view excuse_honest_losses(Facts& facts, const Spread& spread, Comparison& comparison) {
  std::string_view reason;
  if (comparison.excuse_rough(spread.rough_share,
                              facts.api_traits.is_elementwise() && spread.step == 0))
    reason = spread.reason;
  if (spread.step > 0) return reason;
  if (excuse_long_sums(facts, comparison)) reason = "a long sum";
  if (excuse_unmeasured(facts, comparison)) reason = "cancellation";
  if (excuse_residues(facts, comparison)) reason = "cancellation";
  if (comparison.difference_in_numbers() && (excuse_cancellation(facts, spread, comparison) ||
                                             excuse_cancelled_input(facts, spread, comparison)))
    reason = "cancellation";
  if (comparison.difference_in_numbers() &&
      (excuse_rounding_on_the_way(facts, spread, comparison) ||
       excuse_rounded_options(facts, spread, comparison)))
    reason = "rounding on the way";
  return reason;
}

}  // namespace tensorhound
