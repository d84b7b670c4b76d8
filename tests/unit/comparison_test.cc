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

}  // namespace
}  // namespace tensorhound
