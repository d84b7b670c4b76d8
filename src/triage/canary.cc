#include "triage/canary.h"

#include <algorithm>
#include <cmath>

namespace tensorhound {
namespace {

// Below this, another sign or value may be what rounding leaves of terms near 1.
constexpr double kLeastPlainChange = 0.1;

bool has_some_number(const Result& result) { return result.numbers && !result.numbers->empty(); }

double largest_finite_in(const std::vector<double>& numbers) {
  double largest = 0;
  for (const double number : numbers)
    largest = std::isfinite(number) ? std::max(largest, std::abs(number)) : largest;
  return largest;
}

void spoil_an_element(Result& result, Random& random) {
  const double step = 2 * std::max(1.0, largest_finite_in(*result.numbers));
  double& number = (*result.numbers)[random.below(result.numbers->size())];
  if (result.type.ends_with("bool")) {
    number = 1 - number;
  } else {
    number = std::isfinite(number) ? number + step : step;
  }
}

bool could_be_stale(const std::vector<Result>& earlier, const std::vector<Result>& results) {
  const auto has_same_type = [](const Result& one, const Result& other) {
    return one.type == other.type && one.shape == other.shape;
  };
  if (!std::ranges::equal(earlier, results, has_same_type) || !has_some_number(earlier.front()) ||
      !has_some_number(results.front()))
    return false;
  const std::vector<double>& numbers = *results.front().numbers;
  const double least = kLeastPlainChange * std::max(1.0, largest_finite_in(numbers));
  return !std::ranges::equal(*earlier.front().numbers, numbers, [&](double one, double other) {
    return !std::isgreater(std::abs(one - other), least);
  });
}

}  // namespace

std::optional<std::vector<Result>> spoilt(std::vector<Result> results, Canary canary,
                                          std::span<const std::vector<Result>> earlier,
                                          Random& random) {
  std::vector<Result*> numeric;
  for (Result& result : results) {
    if (has_some_number(result)) numeric.push_back(&result);
  }
  if (numeric.empty()) return std::nullopt;
  Result& result = *numeric[random.below(numeric.size())];
  switch (canary) {
    case Canary::kElement: spoil_an_element(result, random); break;
    case Canary::kSign:
      if (result.type.ends_with("bool") || result.type.starts_with("uint") ||
          largest_finite_in(*result.numbers) < kLeastPlainChange)
        return std::nullopt;
      for (double& number : *result.numbers) number = -number;
      break;
    case Canary::kStale: {
      const auto stale = std::ranges::find_if(
          earlier, [&](const std::vector<Result>& each) { return could_be_stale(each, results); });
      return stale == earlier.end() ? std::nullopt : std::optional(*stale);
    }
    case Canary::kDType:
      if (result.type != "float32" && result.type != "float64") return std::nullopt;
      result.type = result.type == "float32" ? "float64" : "float32";
      break;
    case Canary::kShape: result.shape.push_back(1); break;
  }
  return results;
}

bool is_caught(std::vector<Result> results, const Check& check, const Case& test,
               const TestContext& context, const Deadline& deadline, Recording& recording) {
  // A judge makes sure that a failure repeats, so the fault must be there in those runs too.
  std::erase_if(recording, [&](const auto& run) { return run.first == test.tested; });
  recording.emplace_back(test.tested, Outcome{.results = std::move(results)});
  Trial trial{check, test, recording, &test.tested};
  ApiTraits unspoilt = context.api_traits;
  examine_all({&trial, 1}, {context.api, context.executor, unspoilt, context.rules}, deadline);
  return is_failure(trial.verdict);
}

}  // namespace tensorhound
