// Reverse mode, forward mode and second derivatives must agree with finite differences. At
// sizes that are too large for those, the two modes must agree with each other.

#include <array>
#include <cmath>

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

constexpr double kMostElements = 32;
constexpr int kDrawsForSteps = 16;
// Where estimates of a slope are this far apart, the function has a kink or a pole, and no slope.
constexpr double kRoughSlope = 0.02;
constexpr double kSurelyRoughSlope = 0.2;

// An option may be meant to change the gradient: with its default, the gradient is another and the
// result the same. Or it may have the call rewrite an input, which then has no slope.
bool has_option_for_gradient(Facts& facts) {
  const auto is_set = [](const Parameter& parameter, const Value& value) {
    return parameter.is_optional && value != parameter.default_value &&
           (value.is_number() || value.kind == Kind::kString);
  };
  const auto is_same_without = [&](const Mode& mode, size_t index) {
    return are_identical(facts.outcome(mode.with_argument(index, {})).results,
                         facts.outcome(mode).results);
  };
  return std::ranges::any_of(arguments_where(facts, is_set), [&](size_t index) {
    if (!returned(facts.outcome(Mode().with_argument(index, {})))) return false;
    if (facts.test.program.statements.front().call.signature->parameters[index].name != "inplace" &&
        !is_same_without(Mode().then("inputs_after"), index) && !facts.api.name.ends_with('_'))
      return true;
    return is_same_without({}, index) && is_same_without(*facts.test.trusted, index) &&
           !is_same_without(facts.test.tested, index);
  });
}

// Libraries differentiate such an operator as if it read the whole matrix.
bool ignores_a_triangle(const Result& slopes) {
  const std::vector<int64_t>& shape = slopes.shape;
  if (shape.size() < 2 || shape.back() < 2 || shape.back() != shape[shape.size() - 2]) return false;
  const auto side = static_cast<size_t>(shape.back());
  std::array<bool, 3> is_read{};  // below, on and above the diagonal
  for (size_t at = 0; at < slopes.numbers->size(); ++at) {
    const size_t row = at / side % side;
    is_read[row == at % side ? 1 : row > at % side ? 0 : 2] |= (*slopes.numbers)[at] != 0;
  }
  return is_read[0] != is_read[2];
}

// The other inputs' gradients then follow the same convention.
bool passes_a_gradient_through(const Comparison& comparison) {
  for (size_t result = 0; result < comparison.want().size(); ++result) {
    if (comparison.has_numbers(result) && comparison.largest_of(result) == 0 &&
        std::ranges::any_of(*comparison.got()[result].numbers,
                            [](double slope) { return std::abs(slope) > 1e-3; }))
      return true;
  }
  return false;
}

// An input that is clipped does not show the steps, so other values are tried.
bool is_a_step_function_elsewhere(Facts& facts) {
  for (int seed = 0; facts.inputs.tensors > 1 && seed < kDrawsForSteps; ++seed) {
    const std::vector<const Outcome*> runs =
        facts.outcomes(std::array{facts.test.tested.then("on_values_between", seed, -9.0, 9.0),
                                  facts.test.trusted->then("on_values_between", seed, -9.0, 9.0)});
    const Comparison slopes(runs[0]->results, runs[1]->results, facts.inputs, {});
    if (!slopes.difference_in_shapes() && passes_a_gradient_through(slopes)) return true;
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

// A formula may take for granted that the rows of one input, such as the labels, sum to 1.
bool needs_a_distribution(Facts& facts, const Leniency& leniency) {
  const auto agree_with = [&](size_t which, double total) {
    const std::vector<const Outcome*> runs =
        facts.outcomes(std::array{facts.test.tested.then("with_shares", which, total),
                                  facts.test.trusted->then("with_shares", which, total)});
    return returned(*runs[0]) && returned(*runs[1]) &&
           !Comparison(runs[0]->results, runs[1]->results, facts.inputs, leniency).difference();
  };
  for (size_t which = 0; facts.inputs.tensors > 1 && which < facts.inputs.tensors; ++which) {
    if (agree_with(which, 1) && !agree_with(which, 0.5) && !agree_with(which, 2)) return true;
  }
  return false;
}

// It puts the elements of one input in the places that another names, and does not add them up.
bool overwrites(Facts& facts) {
  // One place also has two indices, if they may count from the end.
  const auto has_both_signs = [](const Input& input) {
    return traits(input.tensor.dtype).holds_whole_numbers() && input.tensor.low < 0 &&
           input.tensor.high >= 0;
  };
  if (facts.inputs.tensors < 3 || (!facts.inputs.has_repeated_indices &&
                                   std::ranges::none_of(facts.test.program.inputs, has_both_signs)))
    return false;
  const std::vector<const Outcome*> runs = facts.outcomes(
      std::array{Mode().then("on_values_between", 0, 0.1, 0.9),
                 Mode().then("inputs_before").then("on_values_between", 0, 0.1, 0.9)});
  const auto is_given = [&](double number) {
    return std::ranges::any_of(runs[1]->results, [&](const Result& input) {
      return input.numbers && std::ranges::count(*input.numbers, number) > 0;
    });
  };
  return runs[0]->results.size() == 1 && runs[0]->results.front().numbers &&
         std::ranges::all_of(*runs[0]->results.front().numbers, is_given);
}

std::string_view slope_excuse(Facts& facts, const Comparison& comparison,
                              const Difference& difference) {
  const Result& want = comparison.want()[difference.result];
  // What is written to a repeated index may be overwritten, and then has no slope.
  if ((facts.inputs.has_repeated_indices && comparison.want_at(difference) == 0) ||
      (difference.result > 0 && overwrites(facts)))
    return "repeated indices";
  if (!std::isfinite(comparison.want_at(difference))) return "a kink or a pole";
  if (difference.aspect == Aspect::kValue) {
    // A guard acts on a smaller scale than any step.
    if (facts.inputs.has_zeros && facts.inputs.has_guard) return "a guard against zero";
    // It may pass a gradient through on purpose.
    if (passes_a_gradient_through(comparison)) return "a step function";
  }
  return comparison.differs_only_across_diagonal(difference.result) || ignores_a_triangle(want)
             ? "one triangle is read"
             : "";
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
      .excuse = slope_excuse,
      .spread = {{differences(step, 0), differences(0, step), differences(4 * step, 4 * step)},
                 is_wide ? 2e-5 : 1e-3,
                 kRoughSlope,
                 "a kink or a pole"},
      .premise = std::move(premise),
      .is_wrong_to_raise = is_accident_of_differentiating};
  claim.reason = "The function is smooth here, and its finite differences give `want`.";
  const auto judge = [agreement, loss, step](Facts& facts) -> Verdict {
    if (facts.inputs.has_nonfinite) return Inconclusive{"a slope at NaN or infinity"};
    if (facts.inputs.smallest_magnitude < 1e-2) return Inconclusive{"a step could cross zero"};
    if (facts.inputs.has_extremes) return Inconclusive{"a step would be rounded away"};
    Verdict verdict = agreement(facts);
    const auto* failure = std::get_if<Failure>(&verdict);
    if (failure == nullptr || !failure->difference.is_in_numbers()) return verdict;
    if (has_option_for_gradient(facts)) return Inconclusive{"an option sets the gradient", true};
    if (is_flat_up_close(facts, loss, *failure) || is_a_step_function_elsewhere(facts))
      return Inconclusive{"a step function", true};
    if (has_a_kink_in_another_sum(facts, loss, step, *failure))
      return Inconclusive{"a kink or a pole", true};
    return needs_a_distribution(facts, agreement.leniency)
               ? Inconclusive{"an input is not a distribution", true}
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
    if (facts.inputs.has_nonfinite || facts.inputs.has_extremes)
      return Inconclusive{"a slope at NaN or infinity"};
    Verdict verdict = Agreement{.dtypes = Mismatch::kIsFine,
                                .shapes = Mismatch::kIsIncomparable,
                                .leniency = {.relative = 1e-7, .floor = 1},
                                .excuse = [](auto&&...) { return ""; }}(facts);
    const auto* failure = std::get_if<Failure>(&verdict);
    if (failure == nullptr || !failure->difference.is_in_numbers()) return verdict;
    if (facts.inputs.has_repeated_indices) return Inconclusive{"repeated indices", true};
    const std::vector<Result>& up = facts.outcome(loss.then("slope_by_difference", 1e-7)).results;
    const std::vector<Result>& down =
        facts.outcome(loss.then("slope_by_difference", -1e-7)).results;
    const auto is_like_up = [&](const std::vector<Result>& slope) {
      return !Comparison(slope, up, facts.inputs, {1e-3, 1e-3}).difference();
    };
    if (up.empty() || !is_like_up(down) ||
        is_like_up(failure->got.results) == is_like_up(failure->want.results))
      return Inconclusive{"a kink or a pole", true};
    if (up.front().numbers == std::vector{0.0}) return Inconclusive{"a step function", true};
    return has_option_for_gradient(facts) ? Inconclusive{"an option sets the gradient", true}
                                          : verdict;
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

}  // namespace

Checks gradient_checks(const ApiDescription& api, const OracleOptions& /*options*/) {
  const Mode loss = differentiable_mode(api).then("loss", 1);
  const Claim claim = {"gradient", "gradient", "has a wrong gradient"};
  const Check reverse = against_differences(claim, loss, "gradient", DType::kFloat64);
  const std::vector<Mode> premise = {reverse.tested, *reverse.trusted};
  return {
      reverse,
      against_differences({"gradient", "forward gradient", "has a wrong gradient in forward mode"},
                          loss, "forward_gradient", DType::kFloat64, premise),
      against_differences({"gradient", "second gradient", "has a wrong second derivative"},
                          reverse.tested.then("loss", 1), "gradient", DType::kFloat64, premise),
      against_differences(claim, loss, "gradient", DType::kFloat32), between_modes(loss)};
}

}  // namespace tensorhound
