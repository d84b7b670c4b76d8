#include <gmock/gmock.h>

#include "fixtures.h"
#include "store/fingerprint.h"
#include "store/groups.h"

namespace tensorhound {
namespace {

Finding failure_of(const std::string& api, Diagnosis diagnosis,
                   std::vector<std::string> kernels = {}, Mode tested = {}) {
  static int count = 0;
  Finding finding{.api = api, .kind = "wrong-result", .diagnosis = std::move(diagnosis)};
  finding.got = std::to_string(++count);
  const Call call = call_from(signature_from(api + "(x: tensor)"), "(x=tensor(float32, [2]))");
  finding.test =
      Case{.program = program_of(call), .tested = std::move(tested), .kernels = std::move(kernels)};
  set_identity(finding, finding.got);
  return finding;
}

// For each finding, the position of the first one in its group.
std::vector<size_t> leaders_of(const std::vector<Finding>& findings) {
  const Groups groups(findings);
  std::vector<size_t> leaders;
  for (const Finding& finding : findings) {
    size_t first = 0;
    while (groups.id_of(findings[first]) != groups.id_of(finding)) ++first;
    leaders.push_back(first);
  }
  return leaders;
}

TEST(Groups, CrashesThatOneChangeCuresAreOneHoweverTheyEnd) {
  const auto cured_in = [](const char* api, Sign sign, const char* place, const char* parameter) {
    return failure_of(
        api,
        {.sign = sign, .place = place, .remedy = Remedy::kSmallIndices, .parameter = parameter});
  };
  EXPECT_THAT(leaders_of({cured_in("f", Sign::kDeath, "swap", "pivots"),
                          cured_in("f", Sign::kHeapCorruption, "", "pivots"),
                          cured_in("f", Sign::kAssert, "", "pivots"),
                          cured_in("f", Sign::kDeath, "gather", "offsets"),
                          cured_in("wrapper", Sign::kDeath, "swap", "p"),
                          cured_in("g", Sign::kAssert, "", "pivots"),
                          failure_of("f", {.sign = Sign::kDeath})}),
              testing::ElementsAre(0, 0, 0, 3, 0, 5, 0));
}

TEST(Groups, WhatAWiderDTypeCuresIsOneForAllWaysOfCallingButNotForTheGradient) {
  const Diagnosis narrow = {.remedy = Remedy::kWiderDType};
  EXPECT_THAT(leaders_of({failure_of("f", {.loss = NaiveCause::kRange}),
                          failure_of("f", narrow, {}, Mode().then("vectorized")),
                          failure_of("f", narrow, {}, Mode().then("loss", 1).then("gradient")),
                          failure_of("f", {}), failure_of("g", narrow)}),
              testing::ElementsAre(0, 0, 2, 3, 4));
}

TEST(Groups, TwoWaysOfCallingThatNothingCuresAreTwoBugs) {
  EXPECT_THAT(leaders_of({failure_of("f", {}, {}, Mode().then("into", "strided")),
                          failure_of("f", {}, {}, Mode().then("into", "transposed")),
                          failure_of("f", {}, {}, Mode().then("vectorized")),
                          failure_of("f", {.sign = Sign::kDType}, {}, Mode().then("vectorized"))}),
              testing::ElementsAre(0, 0, 2, 3));
}

TEST(Groups, AWrapperOfTwoFaultyKernelsDoesNotMakeThemOne) {
  EXPECT_THAT(leaders_of({failure_of("f", {}, {"f"}), failure_of("g", {}, {"g"}),
                          failure_of("both", {}, {"f g", "f", "g"})}),
              testing::ElementsAre(0, 1, 0));
}

TEST(Groups, FunctionsThatFailInsideOneOperatorAreOne) {
  EXPECT_THAT(leaders_of({failure_of("logit", {}), failure_of("f", {.inner_operator = "lib.logit"}),
                          failure_of("g", {.inner_operator = "lib.Tensor.logit_"}),
                          failure_of("h", {.inner_operator = "lib.exp"})}),
              testing::ElementsAre(0, 0, 0, 3));
}

TEST(Groups, SiblingsThatNeedOneOptionAndErrAlikeAreOne) {
  const Diagnosis option = {.remedy = Remedy::kDefault, .parameter = "keepdim"};
  std::vector findings = {failure_of("f", option), failure_of("g", option), failure_of("h", {}),
                          failure_of("i", {})};
  for (Finding& finding : findings) finding.got = "3";
  findings.push_back(failure_of("j", option));
  EXPECT_THAT(leaders_of(findings), testing::ElementsAre(0, 0, 2, 3, 4));
}

TEST(Groups, AnErrorInADerivativeIsNotThatOfAnInnerKernel) {
  const Diagnosis raised = {.sign = Sign::kRaised};
  EXPECT_THAT(
      leaders_of({failure_of("f", raised, {"f", "f"}), failure_of("g", raised, {"g", "g", "f"}),
                  failure_of("h", raised, {"f h", "f", "h"})}),
      testing::ElementsAre(0, 1, 0));
}

TEST(Groups, OverlapsThatAreNotRefusedAreOne) {
  const Diagnosis overlap = {.remedy = Remedy::kNoOverlap};
  EXPECT_THAT(leaders_of({failure_of("f", overlap), failure_of("g", overlap), failure_of("g", {})}),
              testing::ElementsAre(0, 0, 2));
}

TEST(Groups, AProgramJoinsTheCallThatGoesWrongAloneUnderAnyOfItsNames) {
  const auto compiled = [](const std::vector<std::string>& apis, const char* subject,
                           const char* cause = "") {
    Finding finding = failure_of(apis.front(), {.subject = subject});
    for (const std::string& api : std::span(apis).subspan(1))
      finding.test->program.outputs.push_back(add_statement(finding.test->program,
                                                            api + "(x: tensor)", {id_of_input(0)},
                                                            "(x=tensor(float32, [2]))"));
    finding.test->program.is_for_compilers = true;
    finding.test->cause = cause;
    return finding;
  };
  EXPECT_THAT(leaders_of({compiled({"nn.f"}, "result"), compiled({"math.f"}, "result"),
                          compiled({"f"}, "gradient"), compiled({"g", "f"}, "result"),
                          compiled({"g", "h"}, "result"), compiled({"f", "i"}, "result", "cache")}),
              testing::ElementsAre(0, 0, 2, 0, 4, 5));
}

TEST(Groups, OneErrorOfAModelIsOneInEveryMode) {
  const auto error_in = [](const std::string& mode, const std::string& error) {
    Finding finding{.api = "unet", .diagnosis = {.place = error, .stage = mode}};
    set_identity(finding, mode + error);
    return finding;
  };
  EXPECT_THAT(leaders_of({error_in("basic", "a"), error_in("all", "a"), error_in("all", "b")}),
              testing::ElementsAre(0, 0, 2));
}

}  // namespace
}  // namespace tensorhound
