#include "store/exit_rule.h"

#include <gmock/gmock.h>

#include <unistd.h>

#include <filesystem>

#include "campaign/calls/gaps.h"
#include "store/fingerprint.h"
#include "support/error.h"
#include "support/files.h"

namespace tensorhound {
namespace {

Finding abort_in_state(FindingState state) {
  Finding finding{.api = "f", .kind = "crash", .state = state};
  set_identity(finding, "SIGABRT|f");
  return finding;
}

Baseline baseline_of(const std::string& text) {
  const std::string path = testing::TempDir() + "baseline-" + std::to_string(getpid());
  write_file_atomically(path, text);
  Baseline baseline(path);
  std::filesystem::remove(path);
  return baseline;
}

int exit_status(Results results, const std::string& baseline = "", bool is_strict = false) {
  apply_baseline(results, baseline_of(baseline), is_strict);
  return static_cast<int>(status_of(results));
}

TEST(ExitRule, PassesOnlyWhatLeavesNothingOpen) {
  const Finding confirmed = abort_in_state(FindingState::kConfirmed);
  const Finding pending = abort_in_state(FindingState::kPending);
  const Gap gap{"g", "call", "why"};
  EXPECT_EQ(exit_status({}), 0);
  EXPECT_EQ(exit_status({.findings = {confirmed}}), 1);
  EXPECT_EQ(exit_status({.pending = {pending}}), 2);
  EXPECT_EQ(exit_status({.gaps = {gap}}), 2);
  EXPECT_EQ(exit_status({.findings = {confirmed}, .gaps = {gap}}), 1);
}

TEST(ExitRule, AcceptsJustWhatTheBaselineNames) {
  const Finding confirmed = abort_in_state(FindingState::kConfirmed);
  const Results results{.findings = {confirmed}, .gaps = {{"g", "call", "why"}}};
  EXPECT_EQ(exit_status(results, confirmed.fingerprint), 2);
  EXPECT_EQ(exit_status(results, confirmed.fingerprint + "\ngap|g|comparison"), 2);
  EXPECT_EQ(exit_status(results, confirmed.fingerprint + "\ngap|g|call", true), 0);
  EXPECT_THROW(baseline_of("needs: narrow"), UserError);
}

TEST(ExitRule, CountsEveryGapUnderStrict) {
  Finding unchecked = abort_in_state(FindingState::kConfirmed);
  unchecked.is_unchecked = true;
  for (const Results& results :
       {Results{.gaps = {{"g", "call", "why", ""}}}, Results{{unchecked}}}) {
    EXPECT_EQ(exit_status(results, unchecked.fingerprint), 0);
    EXPECT_EQ(exit_status(results, unchecked.fingerprint, true), 2);
  }
}

TEST(ExitRule, NamesEachGapThatCounts) {
  const std::string text = why_no_pass(
      {.pending = {abort_in_state(FindingState::kPending)},
       .gaps = {{"a", "turn", "no time"}, {"b", "turn", "no time"}, {"c", "call", "odd", ""}}});
  EXPECT_THAT(text, testing::AllOf(
                        testing::HasSubstr("3 gaps"), testing::HasSubstr("a, b: no time"),
                        testing::HasSubstr("is pending"), testing::Not(testing::HasSubstr("odd"))));
}

class GapsOfARun : public testing::Test {
 protected:
  GapsOfARun() { ran("lib.good", compared("layout", 1)); }

  static Comparisons compared(const std::string& oracle, uint64_t caught) {
    return {.verdicts = 9,
            .canaries = {{oracle, {2, caught, 2, caught}}},
            .verdicts_by_oracle = {{oracle, 9}}};
  }

  void ran(const std::string& api, const Comparisons& made, Status status = Status::kReturned) {
    const std::array outcomes = {Outcome{.status = status}};
    const std::array intents = {Intent::kValid};
    tally.add(ApiStarted{api});
    tally.add(CallsRan{api, {}, outcomes, intents, 1});
    tally.add(ResultsCompared{api, made, 1});
  }

  std::vector<std::string> lines() const {
    std::vector<std::string> all;
    for (const Gap& gap : gaps_in(tally, targets, oracles, earlier))
      all.push_back(gap.line() + " " + gap.counts);
    return all;
  }

  Tally tally;
  std::vector<Target> targets = {{"lib.*"}, {"lib.named"}};
  OracleOptions oracles;
  std::vector<ApiTotal> earlier;
};

TEST_F(GapsOfARun, CountWhereNoVerdictWasEvidence) {
  ran("lib.named", {.verdicts = 9});
  EXPECT_THAT(lines(), testing::ElementsAre("gap|lib.named|comparison named"));
}

TEST_F(GapsOfARun, CountWhereTheApiWasNamedOrIsOwnOrHasWorked) {
  for (const char* api : {"lib.named", "lib.other", "lib.old"}) ran(api, {}, Status::kRaised);
  tally.add(ApiSkipped{.api = "mine.f", .reason = "unsafe", .is_own_code = true});
  tally.add(ApiSkipped{.api = "lib.late", .reason = "no time", .had_no_turn = true});
  tally.add(ApiSkipped{.api = "lib.unwanted", .reason = "excluded", .is_excluded = true});
  earlier = {{.api = "lib.old", .valid_calls = 5}};
  EXPECT_THAT(lines(),
              testing::ElementsAre("gap|lib.named|call named", "gap|lib.other|call ",
                                   "gap|lib.old|call worked before", "gap|mine.f|call own code",
                                   "gap|lib.late|turn always"));
}

TEST_F(GapsOfARun, IncludeCallsThatWereNotCompared) {
  ran("lib.named", {});
  EXPECT_THAT(lines(), testing::ElementsAre("gap|lib.named|comparison named"));
  oracles.chosen = {"crash"};
  EXPECT_THAT(lines(), testing::IsEmpty());
}

TEST_F(GapsOfARun, IncludeCanariesThatSurvive) {
  ran("lib.named", compared("layout", 0));
  EXPECT_THAT(lines(), testing::ElementsAre("gap|lib.named|canary named"));
}

TEST_F(GapsOfARun, CountOneBlindOracleOnlyIfItWasAskedFor) {
  Comparisons made = compared("layout", 2);
  made.add({.canaries = {{"vector", {20, 0, 20, 0}}}, .verdicts_by_oracle = {{"vector", 20}}});
  ran("lib.named", made);
  EXPECT_THAT(lines(), testing::ElementsAre("gap|lib.named|canary of vector "));
  oracles.chosen = {"layout", "vector"};
  EXPECT_THAT(lines(), testing::ElementsAre("gap|lib.named|canary of vector named"));
}

TEST_F(GapsOfARun, IncludeAnOracleThatWasAskedForAndNeverRan) {
  EXPECT_THAT(lines(), testing::IsEmpty());
  oracles.device = "gpu";
  EXPECT_THAT(lines(), testing::ElementsAre("gap|lib.good|device ", "gap|fuzz|device always"));
}

}  // namespace
}  // namespace tensorhound
