#include "oracle/excuses.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tensorhound {
namespace {

bool agree(Facts& facts, const Mode& tested, const Mode& trusted) {
  const Outcome& want = facts.outcome(trusted);
  const Outcome& got = facts.outcome(tested);
  return returned(got) && returned(want) &&
         !Comparison(got.results, want.results, facts.inputs, {}).difference();
}

// Where an index is repeated, either of the values that it is given may be written last.
bool is_another_of_the_writes(Facts& facts, const Comparison& comparison, const Difference& at) {
  if (!facts.inputs.has_repeated_indices || facts.inputs.tensors < 2) return false;
  const std::vector<Result>& inputs =
      facts.outcome(Mode().then("inputs_before").on(facts.test.tested.host)).results;
  // With two inputs it is more often a gather, whose fault would not hang on the number of threads.
  const bool may_scatter = inputs.size() > 2 || std::ranges::count(facts.test.tested.steps,
                                                                   "with_threads", &Step::way) > 0;
  return may_scatter && std::ranges::any_of(inputs, [&](const Result& input) {
           return input.numbers && std::ranges::count(*input.numbers, comparison.got_at(at)) > 0 &&
                  std::ranges::count(*input.numbers, comparison.want_at(at)) > 0;
         });
}

// It has one number for each row, although no option names an axis to reduce.
bool sums_up_a_square_matrix(const Facts& facts, const Result& result) {
  if (facts.inputs.tensors != 1 || !facts.test.program.is_one_call()) return false;
  const Shape& shape = facts.test.program.inputs.front().tensor.shape;
  const auto may_be_an_axis = [](const Parameter&, const Value& value) {
    return value.kind == Kind::kInt || value.kind == Kind::kList;
  };
  return shape.size() > 1 && shape[shape.size() - 1] == shape[shape.size() - 2] &&
         result.shape.size() + 1 == shape.size() && arguments_where(facts, may_be_an_axis).empty();
}

// The order is open if a flag of the call, such as `sorted`, would settle it.
bool has_open_order(Facts& facts, const Comparison& comparison, const Difference& at) {
  if (!comparison.is_reordered_up_to(at.result)) return false;
  // Complex numbers that are not the input's own elements, as eigenvalues, have no order.
  const Result& first = comparison.want().front();
  if (first.type.starts_with("complex") &&
      (!facts.inputs.has_complex || sums_up_a_square_matrix(facts, first)))
    return true;
  const auto is_off = [](const Parameter&, const Value& value) {
    return value == Value::of_bool(false);
  };
  return std::ranges::any_of(arguments_where(facts, is_off), [&](size_t index) {
    const Mode settled = facts.test.trusted->with_argument(index, Value::of_bool(true));
    const std::vector<Result>& results = facts.outcome(settled).results;
    const auto has_same_elements = [&](const std::vector<Result>& side) {
      const Comparison with(side, results, facts.inputs, {});
      return !with.difference_in_shapes() &&
             (!with.difference() || with.is_reordered_up_to(at.result));
    };
    const Outcome& sorted =
        facts.outcome(facts.test.tested.with_argument(index, Value::of_bool(true)));
    if (!returned(sorted) || !has_same_elements(comparison.got())) return false;
    const Comparison once_settled(sorted.results, results, facts.inputs, {});
    const std::optional<Difference> left = once_settled.difference();
    // The positions that come with sorted values still differ where those are tied.
    return !left || (facts.inputs.has_ties && left->is_in_numbers() && left->result > 0 &&
                     holds_whole_numbers(results[left->result]));
  });
}

bool holds_positions(const Facts& facts, const Comparison& comparison, const Difference& at) {
  const std::string& type = comparison.want()[at.result].type;
  return !facts.api_traits.is_elementwise() && (type == "int64" || type == "int32") &&
         std::ranges::all_of(std::array{comparison.got_at(at), comparison.want_at(at)},
                             [&](double position) {
                               return position >= 0 && position <= facts.inputs.largest_tensor;
                             });
}

// A search may take for granted that one of its inputs is sorted.
bool needs_a_sorted_input(Facts& facts) {
  for (size_t which = 0; facts.inputs.tensors > 1 && which < facts.inputs.tensors; ++which) {
    if (agree(facts, facts.test.tested.then("with_sorted", which),
              facts.test.trusted->then("with_sorted", which)))
      return true;
  }
  return false;
}

// A flag may promise that the elements are distinct. It then changes nothing where they are.
bool has_promised_no_ties(Facts& facts) {
  if (!facts.inputs.has_ties || facts.api_traits.is_elementwise()) return false;
  const auto is_on = [](const Parameter& parameter, const Value& value) {
    return value == Value::of_bool(true) && value != parameter.default_value;
  };
  return std::ranges::any_of(arguments_where(facts, is_on), [&](size_t index) {
    const Mode without = facts.test.trusted->with_argument(index, Value::of_bool(false));
    const std::vector<Result>& results = facts.outcome(without).results;
    return agree(facts, facts.test.tested.with_argument(index, Value::of_bool(false)), without) &&
           (are_identical(results, facts.got().results) ||
            are_identical(results, facts.want().results)) &&
           (!facts.inputs.coarsest ||
            agree(facts, facts.test.tested.then("on_values_between", 0, 0.1, 0.9),
                  without.then("on_values_between", 0, 0.1, 0.9)));
  });
}

// Such a cast is undefined: one kernel wraps around, and another stops at the end of the range.
bool may_be_cast_out_of_range(const Facts& facts, const Comparison& comparison,
                              const Difference& at) {
  const InputSummary& inputs = facts.inputs;
  const std::optional<DType> dtype = dtype_named(comparison.want()[at.result].type);
  if (!dtype || (!inputs.coarsest && !inputs.has_fractions)) return false;
  const auto is_out_of_range = [&](const Input& input) {
    return !traits(input.tensor.dtype).holds_whole_numbers() &&
           input.tensor.low < traits(*dtype).lowest;
  };
  return inputs.has_extremes || inputs.has_dtype_argument ||
         std::ranges::any_of(facts.test.program.inputs, is_out_of_range) ||
         std::max(comparison.got_at(at), comparison.want_at(at)) == traits(*dtype).highest;
}

// A tensor without axes counts as a number, and so may take the dtype of the others.
bool has_a_wider_scalar(const Facts& facts) {
  return facts.inputs.coarsest &&
         std::ranges::any_of(facts.test.program.inputs, [&](const Input& input) {
           const double epsilon = epsilon_of(input.tensor.dtype);
           return input.tensor.shape.size() == 0 && epsilon > 0 &&
                  epsilon < epsilon_of(*facts.inputs.coarsest);
         });
}

std::string_view excuse_of_whole_numbers(Facts& facts, const Comparison& comparison,
                                         const Difference& at) {
  if (comparison.want()[at.result].type.ends_with("bool")) {
    if (has_a_wider_scalar(facts)) return "one input is rounded to another's dtype";
    return has_promised_no_ties(facts) ? "ties" : "";
  }
  // Where the largest element lies is no cast, and has an answer beside a NaN too.
  const bool is_position =
      facts.test.program.is_one_call() && holds_positions(facts, comparison, at);
  if (facts.inputs.has_nonfinite && !is_position) return "integers from NaN or infinity";
  if (!holds_positions(facts, comparison, at))
    return may_be_cast_out_of_range(facts, comparison, at) ? "a cast out of range" : "";
  if (facts.inputs.has_ties) return "ties";
  return needs_a_sorted_input(facts) ? "an input is not sorted" : "";
}

// Once the true answer, or a plain sum of the inputs, leaves the range, any algorithm may.
bool must_leave_the_range(const Facts& facts, const Comparison& comparison, const Difference& at) {
  const InputSummary& inputs = facts.inputs;
  const double highest = comparison.highest_of(at.result);
  const bool is_narrow = highest < traits(DType::kBFloat16).highest;
  if (!inputs.has_extremes && !is_narrow && inputs.largest_tensor < 16) return false;
  const double terms = facts.api_traits.is_elementwise() || is_narrow ? 1 : inputs.largest_tensor;
  if (4 * inputs.largest_magnitude * terms > highest) return true;
  return !inputs.has_nonfinite &&
         (!facts.api_traits.is_elementwise() || inputs.has_complex || facts.is_derivative()) &&
         std::ranges::any_of(comparison.want(), [&](const Result& result) {
           return result.numbers && !holds_whole_numbers(result) &&
                  std::ranges::any_of(*result.numbers, [&](double number) {
                    return std::isnan(number) ? inputs.has_extremes
                                              : 4 * std::abs(number) > highest;
                  });
         });
}

}  // namespace

std::vector<size_t> arguments_where(
    const Facts& facts, const std::function<bool(const Parameter&, const Value&)>& test) {
  std::vector<size_t> positions;
  if (!facts.test.program.is_one_call()) return positions;
  const Call& call = facts.test.program.statements.front().call;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    if (test(call.signature->parameters[index], call.effective(index))) positions.push_back(index);
  }
  return positions;
}

std::string_view usual_excuse(Facts& facts, const Comparison& comparison,
                              const Difference& difference) {
  const InputSummary& inputs = facts.inputs;
  if (inputs.has_subnormals) return "subnormal inputs";
  if (inputs.exceeds_a_dtype) return "one input is out of another's range";
  if (inputs.largest_integer * epsilon_of(comparison.precision_of(difference.result)) > 2 &&
      (!holds_whole_numbers(comparison.want()[difference.result]) ||
       comparison.want()[difference.result].type.ends_with("bool")))
    return "an integer that the dtype cannot hold";
  if (is_another_of_the_writes(facts, comparison, difference)) return "repeated indices";
  if (has_open_order(facts, comparison, difference)) return "another order";
  if (holds_whole_numbers(comparison.want()[difference.result]))
    return excuse_of_whole_numbers(facts, comparison, difference);
  const double want = comparison.want_at(difference);
  if (inputs.has_extremes && !inputs.has_nonfinite && (want == 0 || !std::isfinite(want)) &&
      std::isfinite(comparison.got_at(difference)))
    return "the trusted mode leaves the range";
  if (must_leave_the_range(facts, comparison, difference)) return "the answer overflows";
  // Of the factors of a matrix, each may have a column or a row turned round.
  return comparison.want().size() > 1 && comparison.want()[difference.result].shape.size() > 1 &&
                 difference.aspect == Aspect::kValue &&
                 comparison.differs_only_in_signs(difference.result)
             ? "other signs"
             : "";
}

}  // namespace tensorhound
