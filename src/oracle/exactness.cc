#include "oracle/exactness.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tensorhound {
namespace {

constexpr double kTinyStep = 1e-8;
constexpr double kMostResponse = 1e-3;

bool is_whole(double number) { return number == std::round(number); }

// A smaller error leaves the whole numbers, which shows that the algorithm itself is not exact, as
// a determinant by elimination is not. The budgets judge those.
std::vector<Difference> off_by_whole_steps(const Comparison& comparison) {
  std::vector<Difference> places;
  for (size_t result = 0; result < comparison.want().size(); ++result) {
    const Result& want = comparison.want()[result];
    if (!comparison.has_numbers(result) || holds_whole_numbers(want) ||
        !std::ranges::all_of(*want.numbers, is_whole))
      continue;
    for (Difference at{Aspect::kValue, result, 0, 0, HUGE_VAL}; at.number < want.numbers->size();
         ++at.number) {
      if (const double error = comparison.error_at(at); error >= 0.5 && std::isfinite(error))
        places.push_back(at);
    }
  }
  return places;
}

}  // namespace

std::optional<Difference> difference_where_exact(Facts& facts, const Spread& spread,
                                                 const Comparison& comparison) {
  if (!facts.inputs.coarsest || !facts.inputs.are_whole || spread.step > 0 ||
      facts.is_promised(Promise::kRoundsTo))
    return std::nullopt;
  const std::vector<Difference> places = off_by_whole_steps(comparison);
  if (places.empty()) return std::nullopt;
  const Mode& trusted = *facts.test.trusted;
  std::vector<Mode> modes = {trusted, trusted.then("on_magnitudes"),
                             trusted.then("nudged", 0, 0.0, 0.0, kTinyStep)};
  for (const int seed : {1, 2, 3}) modes.push_back(trusted.then("on_whole_numbers", seed));
  for (Mode& mode : modes) mode = mode.then("in_float64");
  const std::vector<const Outcome*> runs = facts.outcomes(modes);
  // Only a polynomial with whole coefficients gives whole numbers for all whole inputs.
  std::vector<bool> is_polynomial;
  for (size_t result = 0; result < comparison.want().size(); ++result) {
    const auto has_numbers = [&](const Outcome* run) {
      return numbers_like(comparison.want()[result], run->results, result) != nullptr;
    };
    const auto has_whole_numbers = [&](const Outcome* run) {
      return run == runs[2] || std::ranges::all_of(*run->results[result].numbers, is_whole);
    };
    is_polynomial.push_back(std::ranges::all_of(runs, has_numbers) &&
                            std::ranges::all_of(runs, has_whole_numbers));
  }
  for (const Difference& at : places) {
    if (!is_polynomial[at.result]) continue;
    const auto number_of = [&](size_t run) {
      return (*runs[run]->results[at.result].numbers)[at.number];
    };
    const double truth = number_of(0);
    // No partial sum, in any order, exceeds the result for the inputs' magnitudes. Spikes cancel
    // within every block and stride, so theirs stay near the result itself.
    const double epsilon = epsilon_of(comparison.precision_of(at.result));
    const double epsilon_of_sums =
        facts.inputs.has_spikes ? std::min(epsilon, epsilon_of(DType::kFloat32)) : epsilon;
    const bool fits =
        std::abs(truth) * epsilon <= 2 && std::abs(number_of(1)) * epsilon_of_sums <= 2;
    // A step function gives whole numbers too, but it either jumps or does not move at all.
    const double response = std::abs(number_of(2) - truth);
    // A derivative's formula may divide, and a fraction shows that the result's does.
    const bool may_be_rounded = (facts.is_derivative() || !is_whole(comparison.got_at(at))) &&
                                comparison.error_at(at) <= 2 * epsilon * std::abs(truth);
    if (truth == comparison.want_at(at) && fits && !may_be_rounded && response > 0 &&
        response < kMostResponse)
      return at;
  }
  return std::nullopt;
}

}  // namespace tensorhound
