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
// Where estimates of a slope are this far apart, the function has a kink or a pole, and no slope.
constexpr double kRoughSlope = 0.02;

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

std::string_view slope_excuse(Facts& facts, const Comparison& comparison,
                              const Difference& difference) {
  const Result& want = comparison.want()[difference.result];
  // What is written to a repeated index may be overwritten, and then has no slope.
  if (facts.inputs.has_repeated_indices && comparison.want_at(difference) == 0)
    return "repeated indices";
  if (!std::isfinite(comparison.want_at(difference))) return "a kink or a pole";
  if (difference.aspect == Aspect::kValue) {
    // A guard acts on a smaller scale than any step.
    if (facts.inputs.has_zeros && facts.inputs.has_guard) return "a guard against zero";
    // It may pass a gradient through on purpose.
    if (std::ranges::all_of(*want.numbers, [](double slope) { return slope == 0; }))
      return "a step function";
  }
  return comparison.differs_only_across_diagonal(difference.result) || ignores_a_triangle(want)
             ? "one triangle is read"
             : "";
}

void widen(Call& call, const ApiTraits& known, Random& random) {
  make_contiguous(call, known, random);
  if (known.takes_float64) set_float_dtypes(call, DType::kFloat64);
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
      .premise = std::move(premise)};
  claim.reason = "The function is smooth here, and its finite differences give `want`.";
  const auto judge = [agreement](Facts& facts) -> Verdict {
    if (facts.inputs.has_nonfinite) return Inconclusive{"a slope at NaN or infinity"};
    if (facts.inputs.smallest_magnitude < 1e-2) return Inconclusive{"a step could cross zero"};
    if (facts.inputs.has_extremes) return Inconclusive{"a step would be rounded away"};
    Verdict verdict = agreement(facts);
    const auto* failure = std::get_if<Failure>(&verdict);
    if (failure != nullptr && failure->difference.is_in_numbers() && has_option_for_gradient(facts))
      return Inconclusive{"an option sets the gradient", true};
    return verdict;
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
          {.applies = applies, .prepare = widen, .sizes = Sizes::kSmall},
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
    if (!is_like_up(down) || is_like_up(failure->got.results) == is_like_up(failure->want.results))
      return Inconclusive{"a kink or a pole", true};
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
