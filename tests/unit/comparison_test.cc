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
  comparison.allow_spread_to(of(nearby));
  comparison.excuse_rough_results(0.5);
  return comparison.difference_in_numbers().has_value();
}

TEST(Comparison, AResultBesideAPoleIsExcusedButOneNearZeroIsNot) {
  EXPECT_FALSE(is_wrong_beside(-7426, 135, -10));
  EXPECT_TRUE(is_wrong_beside(-7426, 135, 130));
  EXPECT_TRUE(is_wrong_beside(0.06, 0, 1e-8));
}

}  // namespace
}  // namespace tensorhound
