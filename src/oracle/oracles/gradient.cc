// Reverse mode, forward mode and second derivatives must agree with finite differences. At
// sizes that are too large for those, the two modes must agree with each other.

#include <cmath>

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

constexpr double kMostElements = 32;
// Where estimates of a slope are this far apart, the function has a kink or a pole, and no slope.
constexpr double kRoughSlope = 0.02;
constexpr double kSurelyRoughSlope = 0.2;

// A step function has no slope to check, and may pass a gradient through on purpose.
bool passes_a_gradient_through(const Comparison& comparison) {
  for (size_t result = 0; result < comparison.want().size(); ++result) {
    if (comparison.has_numbers(result) && comparison.largest_of(result) == 0 &&
        std::ranges::any_of(*comparison.got()[result].numbers,
                            [](double slope) { return std::abs(slope) > 1e-3; }))
      return true;
  }
  return false;
}

// Its steps may be finer than those of the finite differences.
bool is_flat_up_close(Facts& facts, const Mode& loss, const Failure& failure) {
  const Difference& at = failure.difference;
  const Result& slopes = failure.got.results[at.result];
  if ((*slopes.numbers)[at.number] != 0) return false;
  const Mode tiny_steps = loss.then("finite_differences", 1e-11, 1e-11);
  const auto* close = numbers_like(
      slopes,
      facts.outcome(slopes.type == "float64" ? tiny_steps : tiny_steps.then("in_float64")).results,
      at.result);
  return close != nullptr && (*close)[at.number] == 0;
}

// The kinks of two elements of the result can cancel in one weighted sum, but not in another.
bool has_a_kink_in_another_sum(Facts& facts, Mode loss, double step, const Failure& failure) {
  const Difference& at = failure.difference;
  loss.steps.pop_back();
  const auto slopes_with = [&](double up, double down) {
    const Mode mode = loss.then("loss", 2).then("finite_differences", up, down);
    return numbers_like(failure.want.results[at.result], facts.outcome(mode).results, at.result);
  };
  const auto* above = slopes_with(step, 0);
  const auto* below = slopes_with(0, step);
  if (above == nullptr || below == nullptr) return false;
  const double one = (*above)[at.number];
  const double other = (*below)[at.number];
  return std::abs(one - other) >
         kSurelyRoughSlope * std::max({1.0, std::abs(one), std::abs(other)});
}

// Libraries differentiate an operator that reads one triangle as if it read a symmetric matrix.
bool agrees_across_the_diagonal(const Comparison& comparison, Difference at) {
  const std::vector<int64_t>& shape = comparison.want()[at.result].shape;
  if (shape.size() < 2 || shape.back() != shape[shape.size() - 2]) return false;
  if (comparison.want_at(at) == 0) return true;
  const auto side = static_cast<size_t>(shape.back());
  const double error = comparison.got_at(at) - comparison.want_at(at);
  at.number = (at.number / side / side * side * side) + (at.number % side * side) +
              (at.number / side % side);
  return std::abs(error + comparison.got_at(at) - comparison.want_at(at)) <= 2 * at.tolerance;
}

Mask mask_of_slopes(Facts& facts, const Comparison& comparison) {
  return [&comparison, is_a_step = passes_a_gradient_through(comparison),
          is_symmetric = facts.is_promised(Promise::kReadsOneTriangle)](const Difference& at) {
    const bool has_no_slope = !std::isfinite(comparison.want_at(at)) ||
                              (is_a_step && at.aspect == Aspect::kValue) ||
                              (is_symmetric && agrees_across_the_diagonal(comparison, at));
    return has_no_slope ? kNoSlope : "";
  };
}

// `loss` gives one number, and `way` its gradient.
Check against_differences(Claim claim, const Mode& loss, const char* way, DType dtype,
                          std::vector<Mode> premise = {}) {
  const bool is_wide = dtype == DType::kFloat64;
  const double step = is_wide ? 1e-6 : 4e-3;
  const auto differences = [&](double up, double down) {
    return loss.then("finite_differences", up, down);
  };
  const Cost cost = premise.empty() ? Cost{6, 0.003} : Cost{3, 0.01};
  const Agreement agreement{
      .dtypes = Mismatch::kIsFine,
      .shapes = Mismatch::kIsIncomparable,
      .leniency = {.relative = is_wide ? 1e-4 : 0.05, .floor = 1},
      .masking = mask_of_slopes,
      .spread = {{differences(step, 0), differences(0, step), differences(4 * step, 4 * step)},
                 is_wide ? 2e-5 : 1e-3,
                 kRoughSlope,
                 kNoSlope},
      .premise = std::move(premise),
      .is_wrong_to_raise = is_accident_of_differentiating,
      .unless = Promise::kOwnGradient};
  claim.reason = "The function is smooth here, and its finite differences give `want`.";
  const auto judge = [agreement, loss, step](Facts& facts) -> Verdict {
    // A step could cross zero, or be rounded away.
    if (facts.inputs.has_nonfinite || facts.inputs.has_extremes ||
        facts.inputs.smallest_magnitude < 1e-2)
      return Inconclusive{kDoesNotApply};
    Verdict verdict = agreement(facts);
    const auto* failure = std::get_if<Failure>(&verdict);
    if (failure == nullptr || !failure->difference.is_in_numbers()) return verdict;
    return is_flat_up_close(facts, loss, *failure) ||
                   has_a_kink_in_another_sum(facts, loss, step, *failure)
               ? Inconclusive{kNoSlope, true}
               : verdict;
  };
  const auto applies = [=](const Call& /*call*/, const InputSummary& inputs,
                           const ApiTraits& known) {
    return is_differentiable(inputs) && inputs.coarsest == dtype &&
           inputs.elements <= kMostElements && !inputs.has_dtype_argument &&
           known.takes_float64 == is_wide;
  };
  return {std::move(claim),
          loss.then(way),
          differences(step, step),
          judge,
          {.applies = applies, .prepare = widen, .sizes = Sizes::kSmall, .may_never_work = true},
          cost};
}

// At a kink or a tie each mode may pick its own slope, so the loss must be smooth along the line.
Check between_modes(const Mode& loss) {
  const auto judge = [loss](Facts& facts) -> Verdict {
    if (facts.inputs.has_nonfinite || facts.inputs.has_extremes) return Inconclusive{kDoesNotApply};
    Verdict verdict =
        Agreement{.dtypes = Mismatch::kIsFine,
                  .shapes = Mismatch::kIsIncomparable,
                  .leniency = {.relative = 1e-7, .floor = 1},
                  .masking = [](auto&&...) -> Mask { return [](auto&) { return ""; }; },
                  .unless = Promise::kOwnGradient}(facts);
    const auto* failure = std::get_if<Failure>(&verdict);
    if (failure == nullptr || !failure->difference.is_in_numbers()) return verdict;
    const std::vector<Result>& up = facts.outcome(loss.then("slope_by_difference", 1e-7)).results;
    const std::vector<Result>& down =
        facts.outcome(loss.then("slope_by_difference", -1e-7)).results;
    const auto is_like_up = [&](const std::vector<Result>& slope) {
      return !Comparison(slope, up, facts.inputs, {1e-3, 1e-3}).difference();
    };
    if (up.empty() || !is_like_up(down) ||
        is_like_up(failure->got.results) == is_like_up(failure->want.results) ||
        up.front().numbers == std::vector{0.0} || facts.is_promised(Promise::kReadsOneTriangle))
      return Inconclusive{kNoSlope, true};
    return verdict;
  };
  return {{"gradient", "forward gradient", "has another slope in forward mode than in reverse mode",
           "Reverse mode gives `want`, and finite differences agree with only one of the two."},
          loss.then("forward_slope"),
          loss.then("reverse_slope"),
          judge,
          {.applies =
               [](auto&, auto& inputs, auto&) {
                 return is_differentiable(inputs) && inputs.coarsest == DType::kFloat64 &&
                        !inputs.has_dtype_argument && inputs.elements > kMostElements;
               },
           .prepare = widen,
           .sizes = Sizes::kLarge},
          {1, 0.003}};
}

// One slope sees less than all of them, but takes any size and needs no forward mode.
Check along_one_line(Claim claim, const Mode& loss) {
  constexpr double kStep = 1e-6;
  const auto difference = [&](double step) { return loss.then("slope_by_difference", step); };
  const Agreement agreement{
      .dtypes = Mismatch::kIsFine,
      .shapes = Mismatch::kIsIncomparable,
      .leniency = {.relative = 1e-2, .floor = 1},
      .masking = mask_of_slopes,
      .spread = {{difference(-kStep), difference(4 * kStep)}, 0, kRoughSlope, kNoSlope},
      .unless = Promise::kOwnGradient};
  claim.reason = "The function is smooth along one line, and a finite difference gives `want`.";
  const auto judge = [agreement](Facts& facts) -> Verdict {
    if (facts.inputs.has_nonfinite || facts.inputs.has_extremes) return Inconclusive{kDoesNotApply};
    return agreement(facts);
  };
  return {std::move(claim),
          loss.then("reverse_slope"),
          difference(kStep),
          judge,
          {.applies =
               [](auto&, auto& inputs, auto&) {
                 return is_differentiable(inputs) && inputs.coarsest == DType::kFloat64 &&
                        !inputs.has_dtype_argument;
               },
           .prepare =
               [](Call& call, const ApiTraits& known, Random& random) {
                 make_contiguous(call, known, random);
                 set_float_dtypes(call, DType::kFloat64);
               }},
          {1, 0.003}};
}

}  // namespace

Checks gradient_checks(const ApiDescription& api, const OracleOptions& options) {
  const Mode loss = differentiable_mode(api).then("loss", 1);
  const Claim claim = {"gradient", "gradient", "has a wrong gradient"};
  const Check reverse = against_differences(claim, loss, "gradient", DType::kFloat64);
  const std::vector<Mode> premise = {reverse.tested, *reverse.trusted};
  Checks checks = {
      reverse,
      against_differences({"gradient", "forward gradient", "has a wrong gradient in forward mode"},
                          loss, "forward_gradient", DType::kFloat64, premise),
      against_differences({"gradient", "second gradient", "has a wrong second derivative"},
                          reverse.tested.then("loss", 1), "gradient", DType::kFloat64, premise),
      against_differences(claim, loss, "gradient", DType::kFloat32), between_modes(loss)};
  if (options.is_for_recorded_calls) checks.push_back(along_one_line(claim, loss));
  return checks;
}

}  // namespace tensorhound
