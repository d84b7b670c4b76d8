#include "oracle/comparison.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

namespace tensorhound {
namespace {

// Times the spread that nudged inputs show: they sample a few of many possible roundings.
constexpr double kSpreadFactor = 32;

bool is_same(double left, double right) {
  return left == right || (std::isnan(left) && std::isnan(right));
}

double usual_error(DType dtype) {
  const double epsilon = epsilon_of(dtype);
  // Halves have few bits to spare. Many special functions are only as good as float32 in float64.
  return epsilon > 1e-4 ? 16 * epsilon : epsilon > 1e-8 ? 2e-4 : 1e-6;
}

double largest_finite(const std::vector<double>& numbers) {
  double largest = 0;
  for (const double number : numbers) {
    if (std::isfinite(number)) largest = std::max(largest, std::abs(number));
  }
  return largest;
}

bool is_complex(const Result& result) { return result.type.starts_with("complex"); }

}  // namespace

bool holds_whole_numbers(const Result& result) {
  const std::optional<DType> dtype = dtype_named(result.type);
  return dtype ? traits(*dtype).holds_whole_numbers() : result.type != "Python float";
}

bool are_identical(const std::vector<Result>& left, const std::vector<Result>& right) {
  return std::ranges::equal(left, right, [](const Result& one, const Result& other) {
    return one.shape == other.shape && one.numbers.has_value() == other.numbers.has_value() &&
           (!one.numbers || std::ranges::equal(*one.numbers, *other.numbers, is_same));
  });
}

Comparison::Comparison(std::vector<Result> got, std::vector<Result> want,
                       const InputSummary& inputs, const Leniency& leniency)
    : got_(std::move(got)),
      want_(std::move(want)),
      inputs_(inputs),
      leniency_(leniency),
      spreads_(want_.size()) {}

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
  return got_[result].numbers && want_[result].numbers &&
         got_[result].numbers->size() == want_[result].numbers->size();
}

DType Comparison::coarsest(size_t result) const {
  return std::ranges::max({inputs_.coarsest.value_or(DType::kFloat64),
                           dtype_named(got_[result].type).value_or(DType::kFloat64),
                           dtype_named(want_[result].type).value_or(DType::kFloat64)},
                          {}, epsilon_of);
}

double Comparison::tolerance(size_t result) const {
  if (holds_whole_numbers(got_[result]) && holds_whole_numbers(want_[result]))
    return spreads_[result] > 0 ? HUGE_VAL : 0;
  const DType dtype = coarsest(result);
  // A plain running sum may lose a rounding step with each term.
  const double relative = std::max(
      {leniency_.relative, usual_error(dtype), epsilon_of(dtype) * inputs_.largest_tensor});
  // A result near zero is often what is left of terms as large as the inputs.
  const double floor =
      std::max(leniency_.floor,
               inputs_.largest_magnitude > 0 ? std::min(1.0, inputs_.largest_magnitude) : 1);
  return (relative * std::max(floor, largest_finite(*want_[result].numbers))) +
         (std::min(64 * epsilon_of(dtype), 4e-3) * inputs_.largest_magnitude) +
         (kSpreadFactor * spreads_[result]);
}

bool Comparison::is_near_overflow(size_t result) const {
  // The coarsest dtype need not have the least range: bfloat16 has more than float16.
  const bool is_half = got_[result].type == "float16";
  const double brink = traits(is_half ? DType::kFloat16 : coarsest(result)).highest / 16;
  return !holds_whole_numbers(want_[result]) &&
         std::max(largest_finite(*got_[result].numbers), largest_finite(*want_[result].numbers)) >
             brink;
}

bool Comparison::skips_a_result_near_overflow() const {
  return std::ranges::any_of(std::views::iota(size_t{0}, got_.size()), [this](size_t result) {
    return has_numbers(result) && is_near_overflow(result) &&
           !are_identical({got_[result]}, {want_[result]});
  });
}

bool Comparison::is_reordered_up_to(size_t result) const {
  return is_reordered(result) || (result > 0 && is_reordered_up_to(result - 1));
}

std::optional<Difference> Comparison::difference_in(size_t result) const {
  if (!has_numbers(result)) return std::nullopt;
  const std::vector<double>& got = *got_[result].numbers;
  const std::vector<double>& want = *want_[result].numbers;
  const double allowed = tolerance(result);
  if (std::isinf(allowed) || is_near_overflow(result)) return std::nullopt;
  std::optional<Difference> worst;
  double largest_error = allowed;
  for (size_t number = 0; number < got.size(); ++number) {
    if (is_same(got[number], want[number])) continue;
    const double error = std::abs(got[number] - want[number]);
    if (std::isfinite(got[number]) && std::isfinite(want[number])) {
      if (error > largest_error) worst = Difference{Aspect::kValue, result, number, allowed};
      largest_error = std::max(largest_error, error);
      continue;
    }
    // A complex number is not finite as a whole.
    const size_t twin =
        is_complex(want_[result]) && (number ^ 1) < got.size() ? number ^ 1 : number;
    const bool one_is_finite =
        std::isfinite(got[number] + got[twin]) || std::isfinite(want[number] + want[twin]);
    if (!worst && (one_is_finite || leniency_.tells_nan_from_infinity))
      worst = Difference{Aspect::kSpecial, result, number, allowed};
  }
  return worst;
}

std::optional<Difference> Comparison::difference_in_numbers() const {
  for (size_t result = 0; result < got_.size(); ++result) {
    if (const auto difference = difference_in(result)) return difference;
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

void Comparison::allow_spread_to(const std::vector<Result>& nearby) {
  for (size_t result = 0; result < want_.size(); ++result) {
    if (!want_[result].numbers) continue;
    const std::vector<double>& want = *want_[result].numbers;
    if (result >= nearby.size() || !nearby[result].numbers ||
        nearby[result].numbers->size() != want.size()) {
      excuse(result);
      continue;
    }
    for (size_t number = 0; number < want.size(); ++number) {
      const double moved = (*nearby[result].numbers)[number];
      if (is_same(moved, want[number])) continue;
      const double distance = std::abs(moved - want[number]);
      spreads_[result] = std::isnan(distance) ? HUGE_VAL : std::max(spreads_[result], distance);
    }
  }
}

void Comparison::excuse_rough_results(double share) {
  for (size_t result = 0; result < want_.size(); ++result) {
    if (has_numbers(result) &&
        spreads_[result] > share * std::max(1.0, largest_finite(*want_[result].numbers)))
      excuse(result);
  }
}

bool Comparison::differs_only_in_signs(size_t result) const {
  const std::vector<double>& got = *got_[result].numbers;
  const std::vector<double>& want = *want_[result].numbers;
  const size_t step = is_complex(want_[result]) ? 2 : 1;
  const double allowed = tolerance(result);
  const auto size_at = [&](const std::vector<double>& numbers, size_t at) {
    return std::hypot(numbers[at], step == 2 ? numbers[at + 1] : 0);
  };
  for (size_t at = 0; at + step <= got.size(); at += step) {
    if (!(std::abs(size_at(got, at) - size_at(want, at)) <= allowed)) return false;
  }
  return true;
}

bool Comparison::is_reordered(size_t result) const {
  if (!has_numbers(result) || *got_[result].numbers == *want_[result].numbers) return false;
  std::array sides = {*got_[result].numbers, *want_[result].numbers};
  for (std::vector<double>& numbers : sides) {
    std::erase_if(numbers, [](double number) { return std::isnan(number); });
    std::ranges::sort(numbers);
  }
  return std::ranges::equal(sides[0], sides[1],
                            [allowed = tolerance(result)](double got, double want) {
                              return got == want || std::abs(got - want) <= allowed;
                            });
}

bool Comparison::differs_only_across_diagonal(size_t result) const {
  const std::vector<double>& got = *got_[result].numbers;
  const std::vector<double>& want = *want_[result].numbers;
  const std::vector<int64_t>& shape = want_[result].shape;
  if (shape.size() < 2 || shape.back() < 2 || shape.back() != shape[shape.size() - 2]) return false;
  const auto side = static_cast<size_t>(shape.back());
  const double allowed = 2 * tolerance(result);
  for (size_t at = 0; at < got.size(); ++at) {
    const size_t mirror =
        (at / side / side * side * side) + (at % side * side) + (at / side % side);
    if (mirror >= got.size() ||
        !(std::abs(got[at] + got[mirror] - want[at] - want[mirror]) <= allowed))
      return false;
  }
  return true;
}

}  // namespace tensorhound
