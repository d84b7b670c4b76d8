#include "oracle/masks.h"
#include "ir/tier.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tensorhound {
namespace {

template <typename Test>
bool any_number(const std::vector<Result>& results, const Test& test) {
  return std::ranges::any_of(results, [&](const Result& result) {
    return result.numbers && std::ranges::any_of(*result.numbers, test);
  });
}

class UsualMask {
 public:
  UsualMask(Facts& facts, const Comparison& comparison) : facts_(facts), comparison_(comparison) {}

  std::string_view operator()(const Difference& at) {
    const bool is_whole = holds_whole_numbers(comparison_.want()[at.result]);
    if (is_an_input_changed(at) || (is_whole ? may_be_cast_out_of_range(at) : leaves_the_range(at)))
      return kOutOfRange;
    return !is_whole && has_no_finite_answer(at) ? kNoFiniteAnswer : "";
  }

 private:
  // Whether the element is another in these two runs. Nothing if one of them lacks it.
  std::optional<bool> moves_between(const Outcome& one, const Outcome& other,
                                    const Difference& at) const {
    const Result& want = comparison_.want()[at.result];
    const auto* before = numbers_like(want, one.results, at.result);
    const auto* after = numbers_like(want, other.results, at.result);
    if (before == nullptr || after == nullptr) return std::nullopt;
    return (*before)[at.number] != (*after)[at.number];
  }

  // A library may flush an input to zero, or convert it to the dtype of the others, before it
  // computes.
  bool is_an_input_changed(const Difference& at) {
    const Result& want = comparison_.want()[at.result];
    const bool is_bool = want.type.ends_with("bool");
    const auto is_a_wider_scalar = [&](const Input& input) {
      const double epsilon = epsilon_of(input.tensor.dtype);
      return input.tensor.shape.size() == 0 && epsilon > 0 &&
             epsilon < epsilon_of(*inputs_.coarsest);
    };
    if (inputs_.exceeds_a_dtype ||
        (is_bool && std::ranges::any_of(facts_.test.program.inputs, is_a_wider_scalar)) ||
        (inputs_.largest_integer * epsilon_of(comparison_.precision_of(at.result)) > 2 &&
         (is_bool || !holds_whole_numbers(want))))
      return true;
    if (!inputs_.has_subnormals) return false;
    if (flushed_ == nullptr)
      flushed_ =
          &facts_.outcome(facts_.test.trusted->then("with_zeros_below", 4 / inputs_.least_range));
    return moves_between(facts_.want(), *flushed_, at).value_or(true);
  }

  // Such a cast is undefined: one kernel wraps around, and another stops at the end of the range. A
  // count or a position comes from no cast.
  bool may_be_cast_out_of_range(const Difference& at) const {
    const std::optional<DType> dtype = dtype_named(comparison_.want()[at.result].type);
    const auto [least, most] = std::minmax({comparison_.got_at(at), comparison_.want_at(at)});
    const bool may_count = !facts_.api_traits.is_elementwise() && least >= 0 &&
                           most <= inputs_.largest_tensor && (!dtype || traits(*dtype).bytes >= 4);
    if (comparison_.want()[at.result].type.ends_with("bool") || may_count) return false;
    if (inputs_.has_nonfinite) return true;
    if (!dtype || (!inputs_.coarsest && !inputs_.has_fractions)) return false;
    const auto is_below_the_range = [&](const Input& input) {
      return !traits(input.tensor.dtype).holds_whole_numbers() &&
             input.tensor.low < traits(*dtype).lowest;
    };
    return inputs_.largest_magnitude > kLargestOrdinarySize || inputs_.has_dtype_argument ||
           std::ranges::any_of(facts_.test.program.inputs, is_below_the_range) ||
           most == traits(*dtype).highest;
  }

  // Once the true answer, or a plain sum of the inputs, leaves the range, any algorithm may.
  bool leaves_the_range(const Difference& at) {
    const double want = comparison_.want_at(at);
    if (inputs_.has_extremes && !inputs_.has_nonfinite && (want == 0 || !std::isfinite(want)) &&
        std::isfinite(comparison_.got_at(at)))
      return true;
    const double highest = comparison_.highest_of(at.result);
    const bool is_narrow = highest < traits(DType::kBFloat16).highest;
    const bool is_elementwise = facts_.api_traits.is_elementwise();
    if (!inputs_.has_extremes && !is_narrow && inputs_.largest_tensor < 16) return false;
    const double most = highest / 4 / (is_elementwise || is_narrow ? 1 : inputs_.largest_tensor);
    if (inputs_.largest_magnitude > most) {
      // A finite element that no large input reaches can still be judged.
      if (at.aspect == Aspect::kSpecial || !facts_.test.program.is_one_call()) return true;
      if (tamed_ == nullptr)
        tamed_ = &facts_.outcome(facts_.test.trusted->then("with_large_as", most, -0.375));
      return moves_between(facts_.want(), *tamed_, at).value_or(true) || want == 0;
    }
    if (inputs_.has_nonfinite ||
        (is_elementwise && !inputs_.has_complex && !facts_.is_derivative()))
      return false;
    if (!largest_wanted_) largest_wanted_ = largest_real_in(comparison_.want());
    return 4 * *largest_wanted_ > highest;
  }

  // A NaN from extreme inputs stands for an overflow.
  double largest_real_in(const std::vector<Result>& results) const {
    const double of_nan = inputs_.has_extremes ? HUGE_VAL : 0;
    double largest = 0;
    for (const Result& result : results) {
      if (!result.numbers || holds_whole_numbers(result)) continue;
      for (const double number : *result.numbers)
        largest = std::max(largest, std::isnan(number) ? of_nan : std::abs(number));
    }
    return largest;
  }

  bool has_no_finite_answer(const Difference& at) {
    if (at.aspect != Aspect::kSpecial || !facts_.test.program.is_one_call()) return false;
    if (has_infinite_option_ &&
        (std::isnan(comparison_.got_at(at)) || std::isnan(comparison_.want_at(at))))
      return true;
    // C counts such a number as infinite, and plain formulas count it as NaN.
    if (inputs_.has_nan_beside_infinity &&
        comparison_.want()[at.result].type.starts_with("complex"))
      return true;
    if (facts_.api_traits.is_elementwise()) return false;
    // As for a singular matrix. Which elements the division by zero reaches depends on the
    // algorithm.
    if (!inputs_.has_nonfinite) return are_both_nonfinite_;
    // An algorithm may or may not multiply a NaN with zero, for an element that does not depend on
    // it.
    if (mended_.empty()) {
      const double size = (2 * inputs_.largest_magnitude) + 1;
      mended_ = facts_.outcomes(std::array{facts_.test.trusted->then("with_nonfinite_as", size),
                                           facts_.test.trusted->then("with_nonfinite_as", -size)});
    }
    return !moves_between(*mended_[0], *mended_[1], at).value_or(false);
  }

  Facts& facts_;
  const Comparison& comparison_;
  const InputSummary& inputs_ = facts_.inputs;
  const bool has_infinite_option_ =
      !facts_
           .arguments_where([](const Parameter& parameter, const Value& value) {
             return parameter.is_optional && value != parameter.default_value &&
                    value.kind == Kind::kFloat && !std::isfinite(value.real);
           })
           .empty();
  const bool are_both_nonfinite_ =
      holds_nonfinite(comparison_.got()) && holds_nonfinite(comparison_.want());
  const Outcome* flushed_ = nullptr;
  const Outcome* tamed_ = nullptr;
  std::vector<const Outcome*> mended_;
  std::optional<double> largest_wanted_;
};

// What the mode differentiates: the function and, for a second derivative, its gradient.
std::vector<Mode> differentiated_in(const Mode& mode) {
  std::vector<Mode> functions;
  for (size_t step = 0; step < mode.steps.size(); ++step) {
    if (mode.steps[step].way == "loss") functions.emplace_back(mode).steps.resize(step);
  }
  return functions;
}

}  // namespace

Mask usual_mask(Facts& facts, const Comparison& comparison) { return UsualMask(facts, comparison); }

bool has_no_value_to_differentiate(Facts& facts, const Comparison& comparison,
                                   const Difference& at) {
  const InputSummary& inputs = facts.inputs;
  if (!facts.is_derivative() || !inputs.coarsest || !facts.test.program.is_one_call()) return false;
  const double share = 2 * epsilon_of(*inputs.coarsest);
  std::vector<Mode> modes;
  // A NaN among the inputs must not count, since what becomes of it is worth checking.
  for (const Mode& function : differentiated_in(*facts.test.trusted)) {
    for (const double each : {0.0, share, -share})
      modes.push_back(function.then("nudged", 0, each, 0.0, 0.0).then("with_nonfinite_as", 0.5));
  }
  if (std::ranges::any_of(facts.outcomes(modes),
                          [](const Outcome* run) { return holds_nonfinite(run->results); }))
    return true;
  // The function underflows throughout, and the chain rule multiplies that zero with infinity.
  if (inputs.has_zeros || inputs.has_nonfinite || facts.api_traits.is_elementwise() ||
      at.aspect != Aspect::kSpecial || comparison.largest_of(at.result) > 1e-30)
    return false;
  const Outcome& plain = facts.outcome({.host = facts.test.trusted->host});
  return returned(plain) && !any_number(plain.results, [](double number) { return number != 0; });
}

bool holds_nonfinite(const std::vector<Result>& results) {
  return any_number(results, [](double number) { return !std::isfinite(number); });
}

}  // namespace tensorhound
