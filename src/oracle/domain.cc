#include "oracle/domain.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "oracle/excuses.h"
#include "oracle/scopes.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr double kStepsInFloat32 = 16;
// Of the largest number in sight. A larger error is not put down to a detour through float32.
constexpr double kShareLostInFloat32 = 1e-3;

template <typename Test>
bool any_number(const std::vector<Result>& results, const Test& test) {
  return std::ranges::any_of(results, [&](const Result& result) {
    return result.numbers && std::ranges::any_of(*result.numbers, test);
  });
}

// What the trusted mode differentiates: the function and, for a second derivative, its gradient.
std::vector<Mode> differentiated_in(const Mode& mode) {
  std::vector<Mode> functions;
  for (size_t step = 0; step < mode.steps.size(); ++step) {
    if (mode.steps[step].way == "loss") functions.emplace_back(mode).steps.resize(step);
  }
  return functions;
}

// A NaN among the inputs must not count, since what becomes of it is worth checking.
bool has_no_value_nearby(Facts& facts) {
  const double share = 2 * epsilon_of(*facts.inputs.coarsest);
  std::vector<Mode> modes;
  for (const Mode& function : differentiated_in(*facts.test.trusted)) {
    for (const double each : {0.0, share, -share})
      modes.push_back(function.then("nudged", 0, each, 0.0, 0.0).then("on_finite_values"));
  }
  return std::ranges::any_of(facts.outcomes(modes),
                             [](const Outcome* run) { return holds_nonfinite(run->results); });
}

// Something huge was divided by on the way, and the chain rule multiplies it with zero.
bool underflows_throughout(Facts& facts, const Comparison& comparison, const Difference& at) {
  if (facts.inputs.has_zeros || facts.inputs.has_nonfinite || facts.api_traits.is_elementwise() ||
      at.aspect != Aspect::kSpecial || comparison.largest_of(at.result) > 1e-30)
    return false;
  const Outcome& plain = facts.outcome({.host = facts.test.trusted->host});
  return returned(plain) && !any_number(plain.results, [](double number) { return number != 0; });
}

// The factors of a matrix that is not square may be filled up with any columns that are orthogonal.
bool completes_a_basis(Facts& facts, const Difference& at) {
  const Program& program = facts.test.program;
  if (program.inputs.size() != 1) return false;
  const Shape& shape = program.inputs.front().tensor.shape;
  if (shape.size() < 2 || shape[shape.size() - 1] == shape[shape.size() - 2]) return false;
  const int64_t side = std::max(shape[shape.size() - 1], shape[shape.size() - 2]);
  const auto is_basis = [&](const Result& result) {
    const int64_t row = result.type.starts_with("complex") ? 2 * side : side;
    if (result.shape.size() < 2 || result.shape.back() != side || result.shape.end()[-2] != side ||
        !result.numbers || std::ssize(*result.numbers) < row)
      return false;
    const auto first = result.numbers->begin();
    return std::abs(std::inner_product(first, first + row, first, 0.0) - 1) < 1e-3;
  };
  if (!facts.is_derivative()) return is_basis(facts.want().results[at.result]);
  return std::ranges::any_of(facts.outcome({.host = facts.test.trusted->host}).results, is_basis);
}

// The factors show it: one has a zero on its diagonal, or a status comes with them that is not 0.
bool is_singular(Facts& facts, const Comparison& comparison, const Difference& at) {
  const Program& program = facts.test.program;
  if (program.inputs.empty() || program.inputs.front().tensor.shape.size() < 2) return false;
  const std::vector<Result>& factors =
      facts.is_derivative() ? facts.outcome({.host = facts.test.trusted->host}).results
                            : comparison.got();
  if (factors.size() < 2) return false;
  const Result& last = factors.back();
  const size_t rank = program.inputs.front().tensor.shape.size();
  if (!last.numbers) return false;
  if (last.type == "int32" && last.shape.size() + 2 <= rank)
    return std::ranges::any_of(*last.numbers, [](double status) { return status != 0; });
  if (!facts.is_derivative() || at.aspect != Aspect::kSpecial || last.shape.size() != rank ||
      !last.type.starts_with("float"))
    return false;
  const auto columns = static_cast<size_t>(last.shape.back());
  const auto rows = static_cast<size_t>(last.shape.end()[-2]);
  for (size_t number = 0; number < last.numbers->size(); ++number) {
    if (number % columns == number / columns % rows && (*last.numbers)[number] == 0) return true;
  }
  return false;
}

// Processors differ in what they make of a shift that is negative or as long as the integer.
bool shifts_too_far(Facts& facts) {
  if (facts.inputs.coarsest) return false;
  const Call call = facts.test.program.call_at(0);
  if (call.arguments.size() < 2) return false;
  const Value& count = call.arguments[1];
  const bool is_tensor = count.kind == Kind::kTensor;
  const auto bits = static_cast<double>(8 * traits(call.arguments[0].tensor.dtype).bytes);
  if ((is_tensor ? count.tensor.low : count.number()) >= 0 &&
      (is_tensor ? count.tensor.high : count.number()) < bits && count.kind != Kind::kList)
    return false;
  const auto result_for = [&](int places) {
    const Mode& trusted = *facts.test.trusted;
    const Mode mode = !is_tensor ? trusted.with_argument(1, Value::of_int(places))
                      : call.arguments[0].kind == Kind::kTensor
                          ? trusted
                          : trusted.with_argument(0, Value::of_int(8));
    const bool has_value = call.arguments[0].kind == Kind::kTensor;
    const std::vector<Result>& results =
        facts.outcome(mode.then("on_constants", has_value ? 8 : places, places)).results;
    return results.empty() ? std::nullopt : results.front().numbers;
  };
  const std::array results = {result_for(1), result_for(3)};
  return (results[0] == std::vector{16.0} && results[1] == std::vector{64.0}) ||
         (results[0] == std::vector{4.0} && results[1] == std::vector{1.0});
}

// Equal elements set the range of a histogram, and so lie on an edge however they are nudged.
bool counts_ties_in_another_bin(Facts& facts, const Comparison& comparison, const Difference& at) {
  const auto counts_each_element = [&](const std::vector<Result>& results) {
    const std::vector<double>* counts =
        numbers_like(comparison.want()[at.result], results, at.result);
    return counts != nullptr &&
           std::accumulate(counts->begin(), counts->end(), 0.0) == facts.inputs.largest_tensor;
  };
  return facts.inputs.has_ties && facts.inputs.coarsest && counts_each_element(comparison.got()) &&
         counts_each_element(comparison.want()) &&
         counts_each_element(
             facts.outcome(facts.test.trusted->then("on_values_between", 0, 0.1, 0.9)).results);
}

// As a hash does. A zero hides that from the budget, since no rounding step moves it.
bool reads_every_bit(Facts& facts, const Comparison& comparison, const Difference& at) {
  if (!facts.inputs.coarsest || !holds_whole_numbers(comparison.want()[at.result])) return false;
  // Text that spells a tensor spells its dtype too.
  if (comparison.want()[at.result].type == "string" && facts.is_against_float64()) return true;
  const auto nudged_by = [&](double share) {
    return facts.test.trusted->then("nudged", 0, share, 0.0, 0.0)
        .then("on_values_between", 0, 0.1, 0.9)
        .then("in_float64");
  };
  const std::vector<const Outcome*> runs =
      facts.outcomes(std::array{nudged_by(0), nudged_by(1e-14)});
  const auto* numbers = numbers_like(comparison.want()[at.result], runs[0]->results, at.result);
  const auto* moved = numbers_like(comparison.want()[at.result], runs[1]->results, at.result);
  return numbers != nullptr && moved != nullptr && *numbers != *moved;
}

// Both sides take float64 and give only the digits of float32, so only those can be compared.
bool both_work_in_float32(const Facts& facts, const Comparison& comparison, const Difference& at) {
  const auto has_more_digits = [](double number) {
    return std::abs(number) <= traits(DType::kFloat32).highest &&
           static_cast<float>(number) != number;
  };
  const double size = std::max(comparison.largest_of(at.result), facts.inputs.largest_magnitude);
  return at.aspect == Aspect::kValue && at.budget > 0 &&
         comparison.precision_of(at.result) == DType::kFloat64 &&
         comparison.error_at(at) <= kStepsInFloat32 * epsilon_of(DType::kFloat32) * size &&
         !any_number(comparison.got(), has_more_digits) &&
         !any_number(comparison.want(), has_more_digits);
}

// Kernels and their references often convert to float32 whatever they get. A change to one input
// that only float64 can hold is then lost, where a larger one is not.
bool rounds_an_input_to_float32(Facts& facts, const Comparison& comparison, const Difference& at) {
  if (facts.api.is_of_the_library || at.budget == 0 ||
      comparison.precision_of(at.result) != DType::kFloat64)
    return false;
  const double size = std::max(comparison.largest_of(at.result), facts.inputs.largest_magnitude);
  if (at.aspect == Aspect::kValue && comparison.error_at(at) > kShareLostInFloat32 * size)
    return false;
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

bool has_infinite_option(const Facts& facts) {
  return !arguments_where(facts, [](const Parameter& parameter, const Value& value) {
            return parameter.is_optional && value != parameter.default_value &&
                   value.kind == Kind::kFloat && !std::isfinite(value.real);
          }).empty();
}

bool asks_for_integers(const Facts& facts) {
  return !arguments_where(facts, [](const Parameter&, const Value& value) {
            return value.kind == Kind::kDType && traits(value.dtype).category == Category::kInteger;
          }).empty();
}

// Backward kernels that get both ends of the forward call rely on the one to follow from the other.
// Where it does not, one of them finds no element to pass the gradient to.
bool takes_a_forward_result(const Facts& facts, const Comparison& comparison,
                            const Difference& at) {
  if (comparison.got_at(at) != 0 && comparison.want_at(at) != 0) return false;
  const auto has_tensor_named = [&](std::string_view word) {
    return !arguments_where(facts, [&](const Parameter& parameter, const Value& value) {
              return value.kind == Kind::kReference && contains(parameter.name, word) &&
                     !contains(parameter.name, "grad");
            }).empty();
  };
  const std::string name = lowercase(last_component(facts.api.name));
  return (contains(name, "grad") || contains(name, "backward")) && has_tensor_named("input") &&
         has_tensor_named("output") && !facts.is_against_float64();
}

// A kernel may add a small input to a larger number, and then compare or round the sum.
bool lies_beside_a_step(Facts& facts, const Comparison& comparison, const Difference& at) {
  const InputSummary& inputs = facts.inputs;
  if (!inputs.coarsest || inputs.tensors < 2 || inputs.has_extremes ||
      at.aspect != Aspect::kValue || !facts.is_against_float64())
    return false;
  const Result& want = comparison.want()[at.result];
  const double nudge = epsilon_of(*inputs.coarsest) * std::max(1.0, inputs.largest_magnitude);
  const double near = holds_whole_numbers(want) ? 0 : 2 * nudge;
  return comparison.error_at(at) > 32 * near &&
         std::ranges::any_of(std::array{nudge, -nudge}, [&](double step) {
           const Mode nudged =
               facts.test.tested.then("nudged", 0, 0.0, 0.0, step).then("in_float64");
           const auto* numbers = numbers_like(want, facts.outcome(nudged).results, at.result);
           return numbers != nullptr &&
                  std::abs((*numbers)[at.number] - comparison.got_at(at)) <= near;
         });
}

// Why one side may give NaN or infinity where the other does not; empty if it may not.
std::string_view freedom_of_special_values(const Facts& facts, const Comparison& comparison,
                                           const Difference& at) {
  const InputSummary& inputs = facts.inputs;
  const bool has_nan = std::isnan(comparison.got_at(at)) || std::isnan(comparison.want_at(at));
  if (has_nan && has_infinite_option(facts)) return "an infinite option";
  if (at.aspect != Aspect::kSpecial) return "";
  if (inputs.has_nan_beside_infinity && comparison.want()[at.result].type.starts_with("complex"))
    return "a complex number is both NaN and infinite";
  if (has_nan && inputs.has_nonfinite && inputs.tensors > 1 && has_parameter(facts.api, "padding"))
    return "padding may be multiplied with NaN";
  const Value* guard = guard_against_zero(facts.test.program.statements.front().call);
  if (guard != nullptr && guard->is_number() && guard->number() <= 0 &&
      !std::isfinite(comparison.want_at(at)))
    return "a guard against zero";
  // As for a singular matrix. Which elements the division by zero reaches depends on the algorithm.
  return !inputs.has_nonfinite && !facts.api_traits.is_elementwise() &&
                 holds_nonfinite(comparison.got()) && holds_nonfinite(comparison.want())
             ? "no finite answer"
             : "";
}

}  // namespace

bool holds_nonfinite(const std::vector<Result>& results) {
  return any_number(results, [](double number) { return !std::isfinite(number); });
}

std::string_view outside_the_domain(Facts& facts, const Comparison& comparison,
                                    const Difference& difference) {
  // These reason about one function.
  if (!facts.test.program.is_one_call()) return "";
  const InputSummary& inputs = facts.inputs;
  if (const std::string_view reason = freedom_of_special_values(facts, comparison, difference);
      !reason.empty())
    return reason;
  if (inputs.has_nonfinite && asks_for_integers(facts)) return "integers from NaN or infinity";
  if (takes_a_forward_result(facts, comparison, difference))
    return "an input must be a forward result";
  if (is_singular(facts, comparison, difference)) return "a singular matrix";
  if (completes_a_basis(facts, difference)) return "a basis is completed";
  if (both_work_in_float32(facts, comparison, difference)) return "both sides work in float32";
  if (rounds_an_input_to_float32(facts, comparison, difference))
    return "the trusted side works in float32";
  if (!facts.is_derivative()) {
    if (reads_every_bit(facts, comparison, difference)) return "the result reads every bit";
    if (shifts_too_far(facts)) return "a shift out of range";
    if (lies_beside_a_step(facts, comparison, difference)) return "a step within rounding";
    return counts_ties_in_another_bin(facts, comparison, difference) ? "ties on an edge" : "";
  }
  return inputs.coarsest && (has_no_value_nearby(facts) ||
                             underflows_throughout(facts, comparison, difference))
             ? "the function has no value here"
             : "";
}

}  // namespace tensorhound
