#include <gmock/gmock.h>

#include "fixtures.h"
#include "store/fingerprint.h"
#include "store/groups.h"

namespace tensorhound {
namespace {

Call call_on(const std::string& api, const std::string& dtype) {
  return call_from(signature_from(api + "(x: tensor)"), "(x=tensor(" + dtype + ", [2]))");
}

Finding wrong_number(const std::string& api, const std::string& subject, const std::string& got,
                     std::vector<std::string> kernels = {}, const std::string& dtype = "float32") {
  Finding finding{.api = api, .kind = "wrong-result", .oracle = "precision", .got = got};
  finding.severity = "wrong";
  finding.test = Case{.program = program_of(call_on(api, dtype)), .kernels = std::move(kernels)};
  set_identity(finding, Disagreement{api, subject, "ordinary"});
  return finding;
}

Finding failed_assert(const std::string& api, const std::string& title) {
  Finding finding{.api = api, .kind = "assert", .title = title};
  finding.test = Case{.program = program_of(call_on(api, "float32"))};
  set_identity(finding, api);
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

TEST(Groups, AnOverflowIsOneCauseInEveryDTypeAndAWrongNumberAnother) {
  Finding early = wrong_number("f", "overflow", "1e+37");
  early.severity = "imprecise";
  EXPECT_THAT(leaders_of({early, wrong_number("f", "result", "inf", {}, "float16"),
                          wrong_number("f", "batch", "3"), wrong_number("g", "result", "inf")}),
              testing::ElementsAre(0, 0, 2, 3));
}

TEST(Groups, AWrapperOfTwoFaultyKernelsDoesNotMakeThemOne) {
  EXPECT_THAT(
      leaders_of({wrong_number("f", "result", "3", {"f"}), wrong_number("g", "result", "4", {"g"}),
                  wrong_number("both", "result", "5", {"f g", "f", "g"})}),
      testing::ElementsAre(0, 1, 0));
}

TEST(Groups, TheSameWrongDigitsTieTwoOperationsAndARoundNumberDoesNot) {
  EXPECT_THAT(
      leaders_of({wrong_number("f", "result", "1.443258"), wrong_number("g", "result", "1.443258"),
                  wrong_number("h", "result", "0.5"), wrong_number("i", "result", "0.5")}),
      testing::ElementsAre(0, 0, 2, 3));
}

TEST(Groups, WhatNeedsANarrowDTypeJoinsALossOfItsOwnOperationOnly) {
  EXPECT_THAT(leaders_of({wrong_number("f", "result", "inf", {"k"}),
                          wrong_number("f", "decomposition", "0", {}, "bfloat16"),
                          wrong_number("g", "result", "0", {"g k", "g", "k"}, "bfloat16")}),
              testing::ElementsAre(0, 0, 2));
}

TEST(Groups, SiblingsThatNeedTheSameOptionAreOne) {
  const auto needing = [](const std::string& api, const std::string& option) {
    Finding finding = wrong_number(api, "result", "3");
    finding.test->program = program_of(
        call_from(signature_from(api + "(x: tensor, keepdim: bool = false, dim: int = 0)"),
                  "(x=tensor(float32, [2])" + option + ")"));
    return finding;
  };
  EXPECT_THAT(leaders_of({needing("f", ", keepdim=true"), needing("g", ", keepdim=true"),
                          needing("h", ", dim=1"), needing("i", ""), needing("j", "")}),
              testing::ElementsAre(0, 0, 2, 3, 4));
}

TEST(Groups, AnErrorInADerivativeIsNotThatOfAnInnerKernel) {
  std::vector findings = {wrong_number("f", "gradient", "a", {"f", "f"}),
                          wrong_number("g", "gradient", "b", {"g", "g", "f"}),
                          wrong_number("h", "gradient", "c", {"f h", "f", "h"})};
  for (Finding& finding : findings) finding.kind = "exception";
  EXPECT_THAT(leaders_of(findings), testing::ElementsAre(0, 1, 0));
}

TEST(Groups, OverlapsThatAreNotRefusedAreOne) {
  std::vector findings = {wrong_number("f", "overlap", "1"), wrong_number("g", "overlap", "2"),
                          wrong_number("g", "out", "2")};
  for (Finding& finding : findings) finding.oracle = "variants";
  EXPECT_THAT(leaders_of(findings), testing::ElementsAre(0, 0, 2));
}

TEST(Groups, WhatNeedsAnEmptyListIsOne) {
  const auto over = [](const std::string& api, const std::string& axes) {
    Finding finding = wrong_number(api, "result", "3");
    finding.test->program =
        program_of(call_from(signature_from(api + "(x: tensor, axes: list[int])"),
                             "(x=tensor(float32, [2]), axes=" + axes + ")"));
    return finding;
  };
  EXPECT_THAT(leaders_of({over("f", "[]"), over("g", "[]"), over("h", "[0]"), over("i", "[0]")}),
              testing::ElementsAre(0, 0, 2, 3));
}

TEST(Groups, AScalarThatChangesTheDTypeUnderVmapIsOneCause) {
  const auto beside = [](const std::string& api, const std::string& other) {
    Finding finding = wrong_number(api, "vmap", "3");
    finding.oracle = "vmap";
    finding.title = "gives under vmap another dtype";
    finding.test->program = program_of(call_from(signature_from(api + "(x: tensor, y: tensor)"),
                                                 "(x=tensor(float32, [2]), y=" + other + ")"));
    set_identity(finding, Disagreement{api, "vmap", "type"});
    return finding;
  };
  EXPECT_THAT(leaders_of({beside("f", "tensor(float64, [])"), beside("g", "tensor(complex64, [])"),
                          beside("h", "tensor(float32, [])"), beside("i", "tensor(float64, [2])")}),
              testing::ElementsAre(0, 0, 2, 3));
}

TEST(Groups, HeapCorruptionIsOneForEachOperation) {
  const auto corruption = [](const std::string& api, const std::string& dtype) {
    Finding finding{.api = api, .kind = "crash", .title = std::string(kHeapCorruption)};
    finding.test = Case{.program = program_of(call_on(api, dtype))};
    set_identity(finding, dtype + "|" + api);
    return finding;
  };
  EXPECT_THAT(
      leaders_of({corruption("f", "float32"), corruption("f", "int8"), corruption("g", "float32")}),
      testing::ElementsAre(0, 0, 2));
}

TEST(Groups, AProgramJoinsTheCallThatGoesWrongAloneUnderAnyOfItsNames) {
  const auto compiled = [](const std::string& api, const std::string& title) {
    Finding finding = wrong_number(api, "result", "3");
    finding.title = title;
    finding.test->program.is_for_compilers = true;
    return finding;
  };
  EXPECT_THAT(leaders_of({compiled("nn.f", "f under xla: gives another result"),
                          compiled("math.f", "f under xla: gives another result"),
                          compiled("f", "f under xla: gives another gradient"),
                          compiled("g", "g, f under graph: gives another result"),
                          compiled("h", "g, h under xla: gives another result"),
                          compiled("i", "f, i under xla, by its cache: gives another result")}),
              testing::ElementsAre(0, 0, 2, 0, 4, 5));
}

TEST(Groups, OneErrorOfAModelIsOneInEveryMode) {
  const auto error_in = [](const std::string& mode, const std::string& error) {
    Finding finding{.api = "unet", .kind = "exception"};
    set_identity(finding, "onnxruntime model|crash|" + mode + " cpu|" + error);
    return finding;
  };
  EXPECT_THAT(leaders_of({error_in("basic", "a"), error_in("all", "a"), error_in("all", "b")}),
              testing::ElementsAre(0, 0, 2));
}

TEST(Groups, AssertsOnNeighbouringLinesAreOne) {
  EXPECT_THAT(leaders_of({failed_assert("f", "a FAILED at Math.cpp:169, please"),
                          failed_assert("g", "b FAILED at Math.cpp:170, please"),
                          failed_assert("h", "c FAILED at Math.cpp:173, please"),
                          failed_assert("i", "d FAILED at Sort.cpp:170, please")}),
              testing::ElementsAre(0, 0, 2, 3));
}

}  // namespace
}  // namespace tensorhound
