#include "campaign/triage_queue.h"

#include <gmock/gmock.h>

#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "fixtures.h"
#include "store/fingerprint.h"
#include "store/needs.h"

namespace tensorhound {
namespace {

Finding wrong_on(const std::string& tensor, const std::string& subject = "result") {
  Finding finding{.api = "f",
                  .kind = "wrong-result",
                  .oracle = "reference",
                  .symptom = "WRONG RESULT",
                  .script = "pass",
                  .got = "1",
                  .severity = "wrong"};
  finding.test = Case{
      program_of(call_from(signature_from("f(x: tensor)"), "(x=tensor(" + tensor + ", 1, 1))"))};
  finding.diagnosis.subject = subject;
  set_identity_of_difference(finding, "f", "ordinary");
  finding.needs = needs_of(finding);
  return finding;
}

// It shrinks to `small`, which ends up in this state.
Investigation leading_to(const Finding& small, FindingState state, double promise = 0) {
  return {[=](const TriageTime&, const Admit& admit) -> std::optional<Finding> {
            Finding finding = small;
            if (!admit(finding)) return std::nullopt;
            finding.state = state;
            return finding;
          },
          promise};
}

class Queue : public testing::Test {
 protected:
  void SetUp() override { start_run(); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  void start_run(const TriageTime& end = {}, Baseline baseline = {}) {
    ledger.emplace(workspace, events, std::move(baseline));
    queue.emplace(*ledger, executor, end, false);
  }

  bool see(Finding failure, Investigation investigation) {
    if (!queue->wants(failure)) return false;
    queue->add(failure, std::move(investigation));
    queue->work();
    return true;
  }
  bool see_and_confirm(const Finding& failure) {
    return see(failure, leading_to(failure, FindingState::kConfirmed));
  }

  std::vector<std::string_view> states() const {
    std::vector<std::string_view> names;
    for (const Finding& finding : workspace.findings()) names.push_back(name_of(finding.state));
    return names;
  }

  std::filesystem::path folder = testing::TempDir() + "queue-" + std::to_string(getpid());
  Workspace workspace{folder};
  EventStream events;
  ScriptedExecutor executor{{}};
  std::optional<FindingLedger> ledger;
  std::optional<TriageQueue> queue;
  Finding of_long_rows = wrong_on("float32, [1025]");
};

TEST_F(Queue, KeepsWhatItHadNoTimeForUntilTheNextRun) {
  start_run({Deadline(0), Deadline(0)});
  for (int each = 0; each < 100; ++each)
    see_and_confirm(wrong_on("float32, [1]", std::to_string(each)));
  EXPECT_EQ(queue->finish(), 100);
  EXPECT_THAT(states(), testing::AllOf(testing::SizeIs(100), testing::Each("pending")));

  start_run();
  for (const Finding& stored : workspace.findings())
    queue->resume(stored, "f", {}, leading_to(of_long_rows, FindingState::kConfirmed));
  queue->finish();
  EXPECT_THAT(states(), testing::Not(testing::Contains("pending")));
  EXPECT_THAT(states(), testing::Contains("confirmed").Times(1));
}

TEST_F(Queue, LetsOnlyAConfirmedFindingCoverLaterFailures) {
  int looks = 0;
  for (int each = 0; each < 100; ++each)
    looks += see(of_long_rows, leading_to(of_long_rows, FindingState::kPending)) ? 1 : 0;
  EXPECT_EQ(looks, 7);
  for (int each = 0; each < 100; ++each) looks += see_and_confirm(of_long_rows) ? 1 : 0;
  EXPECT_EQ(looks, 8);
  EXPECT_THAT(states(), testing::ElementsAre("confirmed"));
}

TEST_F(Queue, TakesBackAFailureOnlyIfItIsExplained) {
  const Investigation explained{[](auto&...) { return std::optional<Finding>(); }};
  see(of_long_rows, explained);
  EXPECT_THAT(states(), testing::IsEmpty());

  start_run();
  see(of_long_rows, leading_to(of_long_rows, FindingState::kPending));
  EXPECT_TRUE(see(of_long_rows, explained));
  EXPECT_THAT(states(), testing::ElementsAre("pending"));
}

TEST_F(Queue, ClosesAFindingOnlyOnProof) {
  see_and_confirm(of_long_rows);
  const auto states_after = [&](std::vector<Outcome> runs) {
    executor.on_script = [&](const std::string&) {
      Outcome next = runs.at(0);
      runs.erase(runs.begin());
      return next;
    };
    start_run();
    queue->resume(workspace.findings().at(0), "f", {});
    return states().at(0);
  };
  const Outcome fails{.status = Status::kExited, .message = "WRONG RESULT", .code = 1};
  EXPECT_EQ(states_after({{.status = Status::kExited, .code = kCannotTellStatus}}), "confirmed");
  EXPECT_EQ(states_after({script_that_ends(), fails}), "confirmed");
  EXPECT_EQ(states_after({script_that_ends(), script_that_ends()}), "fixed");
}

TEST_F(Queue, TakesAFailureThatNeedsLessForANewFinding) {
  see_and_confirm(of_long_rows);
  start_run();
  EXPECT_FALSE(see_and_confirm(wrong_on("float16, [3, 4000]")));
  EXPECT_TRUE(see_and_confirm(wrong_on("float16, [1]")));
  EXPECT_THAT(states(), testing::ElementsAre("confirmed", "confirmed"));
}

TEST_F(Queue, WidensANewFindingToAllTheFailuresOfItsRun) {
  see_and_confirm(wrong_on("float16, [1025]"));
  EXPECT_FALSE(see_and_confirm(wrong_on("float16, [20]")));
  EXPECT_THAT(workspace.findings().at(0).needs, testing::ElementsAre("narrow", "size>=20"));
}

TEST_F(Queue, ReplacesAFindingByOneOnMilderInput) {
  const Finding on_an_empty_tensor = wrong_on("float32, [0]");
  ASSERT_TRUE(see_and_confirm(on_an_empty_tensor));
  EXPECT_TRUE(see_and_confirm(of_long_rows));
  ASSERT_EQ(workspace.findings().size(), 1);
  EXPECT_EQ(tier_of(workspace.findings().front()), Tier::kOrdinary);
  EXPECT_FALSE(see_and_confirm(on_an_empty_tensor));
}

TEST_F(Queue, NeverWidensWhatTheBaselineHolds) {
  Baseline::add_to_file(folder / "known", {of_long_rows}, {});
  const Baseline baseline(folder / "known");
  start_run({}, baseline);
  see_and_confirm(of_long_rows);
  EXPECT_TRUE(see_and_confirm(wrong_on("float32, [1]")));
  EXPECT_EQ(std::ranges::count_if(workspace.findings(),
                                  [&](const Finding& each) { return baseline.holds(each); }),
            1);
}

TEST(Rates, CallForMoreTriesTheRarerAFailureIs) {
  EXPECT_EQ((Rate{4, 4}.tries_to_show(1e-3)), 5);
  EXPECT_LT(std::pow(1 - (8.0 / 400), Rate{8, 400}.tries_to_show(1e-4)), 1e-4);
}

TEST_F(Queue, GivesAFindingTheLinesOfAllRecordedCallsThatLedToIt) {
  const auto at = [](const std::string& line) {
    Finding failure = wrong_on("float32, [900]", "as it was seen");
    failure.called_at = {line};
    return failure;
  };
  const Investigation shrinking = leading_to(wrong_on("float32, [0]"), FindingState::kConfirmed);
  for (const char* line : {"a.py:1", "a.py:2", "a.py:1", "a.py:3"}) see(at(line), shrinking);
  ASSERT_EQ(workspace.findings().size(), 1);
  EXPECT_THAT(workspace.findings().front().called_at,
              testing::ElementsAre("a.py:1", "a.py:2", "a.py:3"));
  EXPECT_EQ(tier_of(workspace.findings().front()), Tier::kOrdinary);
}

TEST_F(Queue, DropsTheLineOfARecordedCallWhoseFailureIsExplained) {
  Finding failure = wrong_on("float32, [9]");
  failure.called_at = {"a.py:1"};
  see(failure, {[](const TriageTime&, const Admit&) { return std::optional<Finding>(); }});
  see_and_confirm(wrong_on("float32, [9]"));
  EXPECT_THAT(workspace.findings().at(0).called_at, testing::IsEmpty());
}

}  // namespace
}  // namespace tensorhound
