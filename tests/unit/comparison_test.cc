#include "oracle/comparison.h"

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

namespace tensorhound {
namespace {

bool is_infinity_wrong(const std::string& dtype, double want) {
  const Result overflowed = {dtype, {}, std::vector{HUGE_VAL}};
  const Result exact = {"float64", {}, std::vector{want}};
  return Comparison({overflowed}, {exact}, {.coarsest = DType::kBFloat16}, {})
      .difference_in_numbers()
      .has_value();
}

TEST(Comparison, OverflowIsJudgedByTheRangeOfTheResult) {
  EXPECT_FALSE(is_infinity_wrong("float16", 70000));
  EXPECT_TRUE(is_infinity_wrong("float16", 700));
  EXPECT_TRUE(is_infinity_wrong("bfloat16", 70000));
}

bool is_wrong_beside(double got, double want, double nearby) {
  const auto of = [](double number) {
    return std::vector{Result{"float32", {}, std::vector{number}}};
  };
  Comparison comparison(of(got), of(want), {.coarsest = DType::kFloat32}, {});
  comparison.add_spread(of(want), of(nearby));
  comparison.excuse_rough(0.5, false);
  return comparison.difference_in_numbers().has_value();
}

TEST(Comparison, AResultBesideAPoleIsExcusedButOneNearZeroIsNot) {
  EXPECT_FALSE(is_wrong_beside(-7426, 135, -10));
  EXPECT_TRUE(is_wrong_beside(-7426, 135, 130));
  EXPECT_TRUE(is_wrong_beside(0.06, 0, 1e-8));
}

TEST(Comparison, AllZerosNeverPassForABfloat16ResultOfAnyLength) {
  for (const size_t count : {1, 128, 20000}) {
    const auto all = [&](double number) {
      return std::vector{
          Result{"bfloat16", {static_cast<int64_t>(count)}, std::vector(count, number)}};
    };
    const InputSummary inputs{.largest_tensor = static_cast<double>(count),
                              .largest_magnitude = 2,
                              .coarsest = DType::kBFloat16};
    Comparison comparison(all(0), all(1e-3), inputs, {});
    comparison.add_spread(all(1e-3), all(1.01e-3));
    EXPECT_TRUE(comparison.difference_in_numbers()) << count;
  }
}

TEST(Comparison, ALargeOrSensitiveElementLendsNothingToAnother) {
  const auto of = [](double first, double second) {
    return std::vector{Result{"float32", {2}, std::vector{first, second}}};
  };
  Comparison comparison(of(1e6 + 100, 1.001), of(1e6, 1), {.coarsest = DType::kFloat32}, {});
  comparison.add_spread(of(1e6, 1), of(1e6 + 50, 1));
  EXPECT_EQ(comparison.difference_in_numbers().value().number, 1);
  comparison.add_own_error(of(1e6, 1.001));
  EXPECT_FALSE(comparison.difference_in_numbers());
}

TEST(Comparison, WholeNumbersHaveNoTolerance) {
  const auto of = [](double number) {
    return std::vector{Result{"int64", {}, std::vector{number}}};
  };
  EXPECT_TRUE(Comparison(of(1e12 + 1), of(1e12), {.coarsest = DType::kBFloat16}, {}).difference());
}

}  // namespace
}  // namespace tensorhound
