// A call, and its derivatives, must agree with the same in float64.

#include <cmath>

#include "oracle/agreement.h"
#include "oracle/oracles.h"
#include "oracle/scopes.h"

namespace tensorhound {
namespace {

bool has_wider_truth(const Call& call, const InputSummary& inputs, const ApiTraits& /*traits*/) {
  const double epsilon = epsilon_of(inputs.coarsest.value_or(DType::kFloat64));
  if (epsilon <= epsilon_of(DType::kFloat64) || inputs.has_dtype_argument) return false;
  // The dtype must be able to hold the numbers among the arguments.
  const double highest = traits(*inputs.coarsest).highest;
  return std::ranges::all_of(call.arguments, [&](const Value& argument) {
    const double size = std::abs(argument.number());
    return size == 0 || (size <= highest && size * highest >= 4);
  });
}

// Code that takes its epsilon from the dtype is another function in float64, unless it is given the
// same epsilon there.
Verdict judge_with_the_same_limits(Facts& facts, const Agreement& agreement) {
  Verdict verdict = agreement(facts);
  const auto* failure = std::get_if<Failure>(&verdict);
  if (failure == nullptr || !failure->difference.is_in_numbers()) return verdict;
  for (const Input& input : facts.test.program.inputs) {
    const DTypeTraits& type = traits(input.tensor.dtype);
    const Mode tested = facts.test.tested.then("with_limits_of", facts.api.library.name, type.name);
    if (type.holds_whole_numbers() || !can_run(tested, facts.api.library)) continue;
    const Outcome& wide = facts.outcome(tested.then("in_float64"));
    if (returned(wide) && !are_identical(wide.results, failure->want.results) &&
        !is_failure(
            facts.judged_as({facts.test.program, tested, tested.then("in_float64")}, agreement)))
      return Inconclusive{kOtherMeaning, true};
  }
  return verdict;
}

Check against_float64(const ApiDescription& api, Claim claim, const Mode& mode, Cost cost,
                      std::vector<Mode> premise = {}) {
  const bool has_complex128 = std::ranges::count(api.library.dtypes, DType::kComplex128) > 0;
  claim.reason = "The same values in float64 give `want`.";
  const bool is_derivative = mode.is_derivative();
  const Agreement agreement{
      .dtypes = Mismatch::kIsFine,
      .shapes = Mismatch::kIsIncomparable,
      .spread = {.is_trusted_wide = true},
      .premise = std::move(premise),
      .is_wrong_to_raise = is_derivative ? is_accident_of_differentiating : nullptr,
      .unless = Promise::kReadsDType};
  return {
      .claim = std::move(claim),
      .tested = mode,
      .trusted = mode.then("in_float64"),
      .judge = [agreement](Facts& facts) { return judge_with_the_same_limits(facts, agreement); },
      .scope = {[=](const Call& call, const InputSummary& inputs, const ApiTraits& known) {
                  return has_wider_truth(call, inputs, known) &&
                         (has_complex128 || !inputs.has_complex) &&
                         (!is_derivative || is_differentiable(inputs));
                },
                make_contiguous},
      .cost = cost};
}

}  // namespace

Checks precision_checks(const ApiDescription& api, const OracleOptions& /*options*/) {
  if (std::ranges::count(api.library.dtypes, DType::kFloat64) == 0) return {};
  const Check results =
      against_float64(api, {"precision", "result", "differs from float64"}, {}, {.weight = 8});
  const Check first = against_float64(
      api, {"precision", "gradient", "has a gradient that differs from float64"},
      gradient_of(differentiable_mode(api)), {2, 0.002}, {results.tested, *results.trusted});
  Checks checks = {
      results, first,
      against_float64(
          api,
          {"precision", "second gradient", "has a second derivative that differs from float64"},
          gradient_of(first.tested), {1, 0.004}, {first.tested, *first.trusted})};
  if (!may_write(api)) return checks;
  checks.push_back(against_float64(
      api, {"precision", "inputs", "writes other values than in float64"},
      Mode().then("inputs_after"), {.weight = 4}, {results.tested, *results.trusted}));
  checks.back().demands.is_of_arguments = true;
  return checks;
}

}  // namespace tensorhound
