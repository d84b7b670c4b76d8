#include "oracle/comparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

namespace tensorhound {
namespace {

// Of estimates, which sample a few of many possible roundings.
constexpr double kSharedBudgetsAllowed = 32;
constexpr double kShareBesideAPole = 0.01;

bool is_same(double left, double right) {
  return left == right || (std::isnan(left) && std::isnan(right));
}

double finite_size(double number) { return std::isfinite(number) ? std::abs(number) : 0; }

double largest_finite(const std::vector<double>& numbers) {
  double largest = 0;
  for (const double number : numbers) largest = std::max(largest, finite_size(number));
  return largest;
}

// Libraries may flush what is smaller to zero, but not in float16, whose range is too narrow.
double least_step_of(DType dtype) {
  const int exponent_bits = traits(dtype).exponent_bits;
  const double smallest_normal = std::ldexp(1.0, 2 - (1 << (exponent_bits - 1)));
  return exponent_bits < 8 ? smallest_normal * epsilon_of(dtype) : smallest_normal;
}

// Infinite unless both are finite or alike.
double distance(double from, double to) {
  if (is_same(from, to)) return 0;
  return std::isfinite(from - to) ? std::abs(from - to) : HUGE_VAL;
}

}  // namespace

// Float64 has no wider truth, and many special functions give up its last digits.
double budgets_allowed_in(DType dtype) {
  const double epsilon = epsilon_of(dtype);
  return epsilon > 1e-4 ? 16 : epsilon > 1e-8 ? 256 : 0x1p20;
}

const std::vector<double>* numbers_like(const Result& like, const std::vector<Result>& results,
                                        size_t result) {
  const bool fits = like.numbers && result < results.size() && results[result].numbers &&
                    results[result].numbers->size() == like.numbers->size();
  return fits ? &*results[result].numbers : nullptr;
}

bool holds_whole_numbers(const Result& result) {
  const std::optional<DType> dtype = dtype_named(result.type);
  return dtype ? traits(*dtype).holds_whole_numbers() : result.type != "Python float";
}

bool are_identical(const std::vector<Result>& left, const std::vector<Result>& right) {
  return std::ranges::equal(left, right, [](const Result& one, const Result& other) {
    return one.shape == other.shape && one.numbers.has_value() == other.numbers.has_value() &&
           one.remainders == other.remainders &&
           (!one.numbers || std::ranges::equal(*one.numbers, *other.numbers, is_same));
  });
}

Comparison::Comparison(std::vector<Result> got, std::vector<Result> want,
                       const InputSummary& inputs, const Leniency& leniency)
    : got_(std::move(got)),
      want_(std::move(want)),
      inputs_(inputs),
      leniency_(leniency),
      budgets_(want_.size()) {
  for (size_t result = 0; result < want_.size(); ++result) {
    Budgets& budgets = budgets_[result];
    budgets.precision = inputs_.coarsest.value_or(DType::kFloat64);
    for (const std::vector<Result>* side : {&got_, &want_}) {
      const std::optional<DType> own =
          result < side->size() ? dtype_named((*side)[result].type) : std::nullopt;
      // Nothing is computed in 8 bits.
      if (own && traits(*own).is_float8()) budgets.float8 = own;
      if (own)
        budgets.precision = std::ranges::max(
            budgets.precision, traits(*own).is_float8() ? DType::kFloat32 : *own, {}, epsilon_of);
    }
    if (!has_numbers(result)) continue;
    const std::vector<double>& numbers = *want_[result].numbers;
    budgets.spreads.resize(numbers.size());
    budgets.own_errors.resize(numbers.size());
    if (holds_whole_numbers(got_[result]) && holds_whole_numbers(want_[result])) continue;
    const DType dtype = precision_of(result);
    budgets.epsilon = epsilon_of(dtype);
    budgets.least = std::max(least_step_of(dtype),
                             got_[result].type == "float16" ? least_step_of(DType::kFloat16) : 0);
    budgets.allowed = leniency.relative > 0 ? kSharedBudgetsAllowed : budgets_allowed_in(dtype);
    budgets.leniency = leniency.relative * std::max(leniency.floor, largest_finite(numbers));
    budgets.is_complex = want_[result].type.starts_with("complex") && numbers.size() % 2 == 0;
  }
}

std::optional<Difference> Comparison::difference_in_shapes() const {
  if (got_.size() != want_.size()) return Difference{Aspect::kShape};
  for (size_t result = 0; result < got_.size(); ++result) {
    const bool are_known = !got_[result].type.empty() && !want_[result].type.empty();
    if (are_known && got_[result].shape != want_[result].shape)
      return Difference{Aspect::kShape, result};
  }
  return std::nullopt;
}

std::optional<Difference> Comparison::difference_in_dtypes() const {
  for (size_t result = 0; result < got_.size(); ++result) {
    const auto got = dtype_named(got_[result].type);
    const auto want = dtype_named(want_[result].type);
    if (got && want && got != want) return Difference{Aspect::kDType, result};
  }
  return std::nullopt;
}

bool Comparison::has_numbers(size_t result) const {
  return numbers_like(want_[result], got_, result) != nullptr;
}

DType Comparison::precision() const {
  DType coarsest = inputs_.coarsest.value_or(DType::kFloat64);
  for (size_t result = 0; result < want_.size(); ++result)
    coarsest = std::ranges::max(coarsest, precision_of(result), {}, epsilon_of);
  return coarsest;
}

// The coarsest dtype need not have the least range: bfloat16 has more than float16.
double Comparison::highest_of(size_t result) const {
  const DType dtype = got_[result].type == "float16" ? DType::kFloat16 : precision_of(result);
  return traits(budgets_[result].float8.value_or(dtype)).highest;
}

double Comparison::largest_of(size_t result) const {
  return has_numbers(result) ? largest_finite(*want_[result].numbers) : 0;
}

std::vector<double> Comparison::largest_of_each() const {
  std::vector<double> sizes(want_.size());
  for (size_t result = 0; result < sizes.size(); ++result) sizes[result] = largest_of(result);
  return sizes;
}

double Comparison::budget_of(size_t result, size_t number) const {
  const Budgets& budgets = budgets_[result];
  const std::vector<double>& want = *want_[result].numbers;
  // The parts of a complex number are only as good as the whole.
  const size_t twin = budgets.is_complex ? number ^ 1 : number;
  const double size = std::max(finite_size(want[number]), finite_size(want[twin]));
  return std::max(budgets.least, budgets.epsilon * size) +
         std::max(budgets.spreads[number], budgets.spreads[twin]) +
         std::max(budgets.own_errors[number], budgets.own_errors[twin]);
}

double Comparison::most_budgets_in(size_t result) const {
  double most = 0;
  for (size_t number = 0; number < budgets_[result].spreads.size(); ++number) {
    const Difference at{Aspect::kValue, result, number};
    if (std::abs(want_at(at)) <= highest_of(result))
      most = std::max(most, finite_size(error_at(at) / budget_of(result, number)));
  }
  return most;
}

double Comparison::tolerance_of(size_t result, size_t number) const {
  const Budgets& budgets = budgets_[result];
  const double budget = budget_of(result, number);
  // A whole number is either right, or lies at a step, where rounding decides it.
  if (budgets.epsilon == 0) return budget > 0 ? HUGE_VAL : 0;
  const double last_step =
      budgets.float8
          ? std::max(least_step_of(*budgets.float8),
                     epsilon_of(*budgets.float8) * finite_size((*want_[result].numbers)[number]))
          : 0;
  return budgets.leniency + (budgets.allowed * budget) + last_step;
}

double Comparison::widest_tolerance(size_t result) const {
  double widest = 0;
  for (size_t number = 0; number < want_[result].numbers->size(); ++number)
    widest = std::max(widest, tolerance_of(result, number));
  return widest;
}

template <typename Visitor>
void Comparison::for_each_difference(size_t result, const Visitor& visit) const {
  if (!has_numbers(result)) return;
  const std::vector<double>& got = *got_[result].numbers;
  const std::vector<double>& want = *want_[result].numbers;
  const bool is_rounded = budgets_[result].epsilon > 0;
  const bool has_exact_integers = !is_rounded && got_[result].type == want_[result].type;
  const double highest = highest_of(result);
  for (size_t number = 0; number < got.size(); ++number) {
    const bool ends_differ = has_exact_integers && got_[result].remainder_at(number) !=
                                                       want_[result].remainder_at(number);
    if (is_same(got[number], want[number]) && !ends_differ) continue;
    const double tolerance = tolerance_of(result, number);
    const auto report = [&](Aspect aspect) {
      visit(Difference{aspect, result, number, tolerance, 0,
                       is_rounded ? budget_of(result, number) : 0});
    };
    // Rounding decides what overflows at the end of the range.
    const auto clamped = [&](double value) {
      return is_rounded ? std::clamp(value, -highest, highest) : value;
    };
    if (std::isinf(tolerance) ||
        (!ends_differ && std::abs(clamped(got[number]) - clamped(want[number])) <= tolerance))
      continue;
    if (std::isfinite(got[number]) && std::isfinite(want[number])) {
      report(Aspect::kValue);
      continue;
    }
    // A complex number is not finite as a whole.
    const size_t twin = budgets_[result].is_complex ? number ^ 1 : number;
    const auto is_finite = [&](const std::vector<double>& side) {
      return std::abs(side[number]) <= highest && std::abs(side[twin]) <= highest;
    };
    if (is_finite(got) || is_finite(want) || leniency_.tells_nan_from_infinity)
      report(Aspect::kSpecial);
  }
}

std::optional<Difference> Comparison::difference_in_numbers() const {
  for (size_t result = 0; result < want_.size(); ++result) {
    std::optional<Difference> worst;
    double most = -1;
    for_each_difference(result, [&](const Difference& each) {
      const double excess = each.aspect == Aspect::kSpecial
                                ? 0
                                : error_at(each) / (each.budget > 0 ? each.budget : 1);
      if (excess > most) worst = each;
      most = std::max(most, excess);
    });
    if (!worst) continue;
    worst->widest_tolerance = widest_tolerance(result);
    return worst;
  }
  return std::nullopt;
}

bool Comparison::differs_throughout() const {
  for (size_t result = 0; result < got_.size(); ++result) {
    if (has_numbers(result) &&
        !std::ranges::equal(*got_[result].numbers, *want_[result].numbers, std::not_fn(is_same)))
      return false;
  }
  return true;
}

void Comparison::add_spread(const std::vector<Result>& from, const std::vector<Result>& to,
                            bool is_of_whole_numbers_too) {
  for (size_t result = 0; result < want_.size(); ++result) {
    if (!is_of_whole_numbers_too && budgets_[result].epsilon == 0) continue;
    const std::vector<double>* before = numbers_like(want_[result], from, result);
    const std::vector<double>* after = numbers_like(want_[result], to, result);
    std::vector<double>& spreads = budgets_[result].spreads;
    if (before == nullptr || after == nullptr) std::ranges::fill(spreads, HUGE_VAL);
    if (before == nullptr || after == nullptr || spreads.empty()) continue;
    for (size_t number = 0; number < spreads.size(); ++number)
      spreads[number] = std::max(spreads[number], distance((*before)[number], (*after)[number]));
    if (leniency_.relative > 0) std::ranges::fill(spreads, std::ranges::max(spreads));
  }
}

void Comparison::allow_as_much_as(const std::vector<Result>& from, const std::vector<Result>& to,
                                  double times) {
  for (size_t result = 0; result < want_.size(); ++result) {
    const std::vector<double>* before = numbers_like(want_[result], from, result);
    const std::vector<double>* after = numbers_like(want_[result], to, result);
    Budgets& budgets = budgets_[result];
    if (before == nullptr || after == nullptr) continue;
    for (size_t number = 0; number < budgets.spreads.size(); ++number) {
      const double moved = distance((*before)[number], (*after)[number]);
      if (budgets.epsilon > 0 && std::isfinite(moved)) {
        budgets.leniency = std::max(budgets.leniency, times * moved);
      } else {
        budgets.spreads[number] = std::max(budgets.spreads[number], moved);
      }
    }
  }
}

void Comparison::add_own_error(const std::vector<Result>& truth) {
  for (size_t result = 0; result < want_.size(); ++result) {
    const std::vector<double>* numbers = numbers_like(want_[result], truth, result);
    std::vector<double>& errors = budgets_[result].own_errors;
    for (size_t number = 0; numbers != nullptr && number < errors.size(); ++number)
      errors[number] = distance((*want_[result].numbers)[number], (*numbers)[number]);
  }
}

bool Comparison::excuse_where(const std::function<bool(const Difference&)>& is_innocent) {
  bool has_excused = false;
  for (size_t result = 0; result < want_.size(); ++result) {
    for_each_difference(result, [&](const Difference& each) {
      if (!is_innocent(each)) return;
      budgets_[result].spreads[each.number] = HUGE_VAL;
      has_excused = true;
    });
  }
  return has_excused;
}

bool Comparison::excuse_rough(double share, bool by_element) {
  std::vector<bool> is_rough(want_.size());
  // Where rounding makes some elements jump, as quantising does, it may do so to any other.
  std::vector<double> jumps(want_.size());
  for (size_t result = 0; result < want_.size() && !by_element; ++result) {
    const Budgets& budgets = budgets_[result];
    if (!has_numbers(result) || budgets.epsilon == 0) continue;
    const double spread = largest_finite(budgets.spreads);
    is_rough[result] = spread > share * std::max(1.0, largest_of(result));
    if (spread > budgets.allowed * budgets.epsilon * largest_of(result)) jumps[result] = spread;
  }
  return excuse_where([&](const Difference& each) {
    const double spread = budgets_[each.result].spreads[each.number];
    // Beside a pole, a logarithm moves little and is still a rounding step from infinity.
    const bool is_beside_a_pole = each.aspect == Aspect::kSpecial && want_at(each) != 0 &&
                                  spread > kShareBesideAPole * std::abs(want_at(each));
    return is_rough[each.result] || is_beside_a_pole ||
           (jumps[each.result] > 0 && error_at(each) <= jumps[each.result]) ||
           spread > share * std::fmax(1.0, std::abs(want_at(each)));
  });
}

bool Comparison::has_vacuous_budget() const {
  for (size_t result = 0; result < want_.size(); ++result) {
    if (!has_numbers(result)) continue;
    const std::vector<double>& want = *want_[result].numbers;
    const double size = std::max(largest_finite(want), std::min(1.0, inputs_.largest_magnitude));
    for (size_t number = 0; number < want.size(); ++number) {
      if (tolerance_of(result, number) > size &&
          !is_same((*got_[result].numbers)[number], want[number]))
        return true;
    }
  }
  return false;
}

}  // namespace tensorhound
