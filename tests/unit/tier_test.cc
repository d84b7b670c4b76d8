#include "ir/tier.h"

#include <gtest/gtest.h>

#include "fixtures.h"
#include "store/exit_rule.h"
#include "triage/shrinker.h"

namespace tensorhound {
namespace {

Program call_with(const std::string& arguments) {
  return program_of(call_from(signature_from("f(x: tensor, scale?: float)"), arguments));
}

Finding confirmed_on(const std::string& arguments) {
  return {.state = FindingState::kConfirmed, .test = Case{call_with(arguments)}};
}

TEST(Tier, GoesByWhatRealWorkProduces) {
  for (const char* arguments :
       {"(x=tensor(float32, [70000], 0, 0))",
        R"((x=tensor(float8_e5m2, [2, 2], -9, 9, "transposed")))",
        "(x=tensor(int64, [3], 0, 250000))", "(x=tensor(float16, [2], -148, 1), scale=1e-12)"})
    EXPECT_EQ(tier_of(confirmed_on(arguments)), Tier::kOrdinary) << arguments;
  for (const char* arguments :
       {"(x=tensor(float32, [0]))", "(x=tensor(float32, [2], 1, 1e20))",
        "(x=tensor(float32, [2], 0, 1e-9))", R"((x=tensor(float32, [2], 1, 1, "expanded")))",
        R"((x=tensor(float32, [2], 1, 1, "contiguous", "nan")))",
        "(x=tensor(float32, [2]), scale=1e30)"})
    EXPECT_EQ(tier_of(confirmed_on(arguments)), Tier::kEdge) << arguments;
}

TEST(Tier, TakesNoRareInputAndNoSingleElementForTelling) {
  const auto tells = [](const std::string& arguments) {
    return is_telling(call_from(signature_from("f(x: tensor)"), arguments));
  };
  EXPECT_TRUE(tells("(x=tensor(float32, [5], -2, 2))"));
  EXPECT_FALSE(tells("(x=tensor(float32, [1], -2, 2))"));
  EXPECT_FALSE(tells("(x=tensor(float32, [5], 1e30, 2e30))"));
}

TEST(Tier, IsEdgeForANegativeRateOrForAnEmptyResult) {
  const auto with = [](const std::string& option) {
    const SignaturePtr signature = signature_from("f(rate: float = 0.1, shift: float = 0.0)");
    return Finding{.test = Case{program_of(call_from(signature, option))}};
  };
  EXPECT_EQ(tier_of(with("(rate=-1.0)")), Tier::kEdge);
  Finding finding = with("(rate=0.0, shift=-1.0)");
  EXPECT_EQ(tier_of(finding), Tier::kOrdinary);
  finding.diagnosis.is_rare = true;
  EXPECT_EQ(tier_of(finding), Tier::kEdge);
}

TEST(Tier, IsMisuseForInvalidInputUnlessTheReferenceTakesIt) {
  Finding finding = confirmed_on("(x=tensor(float32, [2]))");
  finding.input = "invalid";
  EXPECT_EQ(tier_of(finding), Tier::kMisuse);
  finding.oracle = "reference";
  EXPECT_EQ(tier_of(finding), Tier::kOrdinary);
}

TEST(Tier, NarrowsTheStatusButLeavesAPendingFailureOpen) {
  const auto status = [](Results results, Tier fail_on) {
    apply_baseline(results, {}, false, fail_on);
    return status_of(results);
  };
  Finding rare = confirmed_on("(x=tensor(float32, [0]))");
  EXPECT_EQ(status({{rare}}, Tier::kEdge), ExitStatus::kFindings);
  EXPECT_EQ(status({{rare}}, Tier::kOrdinary), ExitStatus::kClean);
  rare.state = FindingState::kPending;
  EXPECT_EQ(status({.pending = {rare}}, Tier::kOrdinary), ExitStatus::kCannotTell);
}

double size_after_shrinking(const std::string& arguments, double least, double most) {
  const auto first_failing = [&](std::span<const Program> candidates) -> std::optional<size_t> {
    for (size_t index = 0; index < candidates.size(); ++index) {
      const Tensor& tensor = candidates[index].inputs.at(0).tensor;
      const double size = tensor.is_finite() ? size_of_elements(tensor) : HUGE_VAL;
      if (size > least && size <= most) return index;
    }
    return std::nullopt;
  };
  return size_of_elements(shrink(call_with(arguments), first_failing, {}).inputs.at(0).tensor);
}

TEST(Shrinker, LeavesTheMildestPowerOfTenThatFails) {
  EXPECT_EQ(size_after_shrinking("(x=tensor(float32, [5], 9e26, 9e26))", 148, HUGE_VAL), 1000);
  EXPECT_EQ(size_after_shrinking("(x=tensor(float32, [5], 1e-30, 1e-30))", 0, 0.05), 0.01);
  EXPECT_EQ(
      size_after_shrinking(R"((x=tensor(float32, [5], 1, 1, "contiguous", "inf")))", 88, HUGE_VAL),
      100);
  EXPECT_LT(size_after_shrinking("(x=tensor(float64, [5], 1e200, 1e200))", 1e19, HUGE_VAL), 1e40);
}

}  // namespace
}  // namespace tensorhound
