#include <gmock/gmock.h>

#include <unistd.h>

#include <filesystem>

#include "fixtures.h"
#include "store/baseline.h"
#include "store/fingerprint.h"
#include "store/migrations/fingerprint_v1.h"
#include "store/workspace.h"
#include "support/files.h"
#include "triage/replay.h"

namespace tensorhound {
namespace {

using enum FindingState;

Finding wrong_result(const std::string& api, const std::string& oracle) {
  Finding finding{.api = api,
                  .kind = "wrong-result",
                  .oracle = oracle,
                  .symptom = "WRONG RESULT",
                  .title = "differs by " + oracle,
                  .script = "pass",
                  .got = "1"};
  finding.diagnosis.subject = "result";
  set_identity_of_difference(finding, api, "ordinary");
  finding.fingerprint_v1 = fingerprint_v1_of(finding.kind, "pk pool|result|ordinary");
  return finding;
}

TEST(Diagnosis, ReadsBackAsItIsStoredAndAsNothingIfItIsDamaged) {
  const Diagnosis diagnosis = {Sign::kRaised, "gradient", NaiveCause::kRange, "e",   "f",
                               "xla",         "graph",    Remedy::kDefault,   "dim", "lib.g",
                               true};
  EXPECT_EQ(diagnosis_from_text(diagnosis_to_text(diagnosis)), diagnosis);
  EXPECT_EQ(diagnosis_from_text("{\"sign"), Diagnosis());
  EXPECT_EQ(cure_in_words(diagnosis), "without `dim`");
}

TEST(Fingerprints, OfVersion2SplitWhatVersion1Merged) {
  const Finding first = wrong_result("pk.a.pool1d", "layout");
  EXPECT_EQ(first.fingerprint_v1, "v1|wrong-result|pk pool|result|ordinary");
  EXPECT_EQ(first.fingerprint, "v2|wrong-result|pk.a.pool1d|layout|result|ordinary");
  for (const Finding& other :
       {wrong_result("pk.a.pool2d", "layout"), wrong_result("pk.b.pool1d", "layout"),
        wrong_result("pk.a.pool1d", "precision")}) {
    EXPECT_EQ(other.fingerprint_v1, first.fingerprint_v1);
    EXPECT_NE(other.fingerprint, first.fingerprint);
    EXPECT_NE(other.id, first.id);
  }
}

TEST(Fingerprints, OfACrashKeepTheIdOfVersion1) {
  Finding crash{.api = "stored_ops.aborts", .kind = "crash"};
  set_identity(crash, "SIGABRT|stored_ops.aborts");
  EXPECT_EQ(crash.id, "90f02edf");
}

TEST(Fingerprints, OfAssertsKeepTheDimensionThatMaskingDrops) {
  const auto of = [](const std::string& title) {
    Finding finding{.kind = "assert", .diagnosis = {.error = title}};
    set_identity(finding, "false at #.cpp|");
    return finding.fingerprint;
  };
  EXPECT_NE(of("false at Pool2d.cpp"), of("false at Pool3d.cpp"));
  EXPECT_EQ(of("false at Pool2d.cpp, got 3"), of("false at Pool2d.cpp, got 4"));
}

class Store : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  Finding save_as(FindingState state) {
    Finding finding = wrong_result("pk.a.pool1d", "layout");
    finding.state = state;
    return Workspace(folder).save(finding);  // as another run would
  }

  std::filesystem::path folder = testing::TempDir() + "store-" + std::to_string(getpid());
  Workspace workspace{folder};
};

TEST_F(Store, NeverOverwritesAConfirmedFindingWithLessThanProof) {
  EXPECT_EQ(save_as(kPending).state, kPending);
  EXPECT_EQ(save_as(kConfirmed).state, kConfirmed);
  EXPECT_EQ(save_as(kPending).state, kConfirmed);
  EXPECT_EQ(save_as(kUnreproduced).state, kConfirmed);
  EXPECT_EQ(workspace.findings().at(0).state, kConfirmed);
  EXPECT_EQ(save_as(kFixed).state, kFixed);
}

TEST_F(Store, TakesNoFixFromAWorkspaceThatItMerges) {
  Finding finding = save_as(kConfirmed);
  Workspace node(folder / "node");
  finding.state = kFixed;
  node.save(finding);
  EXPECT_THAT(workspace.merge(node), testing::SizeIs(1));
  EXPECT_EQ(workspace.findings().at(0).state, kConfirmed);
}

TEST_F(Store, GivesAnotherIdWhereTwoWouldClash) {
  Finding second = wrong_result("pk.a.pool2d", "layout");
  second.id = save_as(kConfirmed).id;
  EXPECT_NE(workspace.save(second).id, second.id);
  EXPECT_EQ(workspace.findings().size(), 2);
}

TEST_F(Store, AddsUpInconclusiveVerdictsOverRuns) {
  for (int run = 0; run < 2; ++run)
    workspace.add_progress({{.api = "f", .inconclusive = {{"ties", 3}}}}, 1, 0);
  EXPECT_EQ(workspace.totals().at(0).inconclusive.at("ties"), 6);
}

TEST_F(Store, UpgradesABaselineLineToTheFindingThatItsCommentNames) {
  const Finding meant = wrong_result("pk.a.pool1d", "layout");
  const std::vector<Finding> all = {wrong_result("pk.a.pool1d", "precision"), meant,
                                    wrong_result("pk.b.pool1d", "layout")};
  const std::filesystem::path path = folder / "known";
  write_file_atomically(path, "format 1\n# d07fbe63 pk.a.pool1d: differs by layout\n" +
                                  meant.fingerprint_v1 + "\n# mine\nv1|crash|SIGFPE|f\n");
  EXPECT_EQ(Baseline(path).hidden_among(all).at(3).size(), 3);
  EXPECT_THAT(Baseline::upgrade_file(path, all).kept, testing::ElementsAre(5));
  for (const Finding& finding : all)
    EXPECT_EQ(Baseline(path).holds(finding), finding.id == meant.id);
  EXPECT_THAT(read_bytes(path, ""), testing::HasSubstr("# mine\nv1|crash|SIGFPE|f\n"));
}

TEST_F(Store, ReplaysAFindingAsFixedOnlyIfItsScriptRanToItsEnd) {
  const auto exit_with = [](int code, std::string output) {
    return Outcome{.status = Status::kExited, .message = std::move(output), .code = code};
  };
  const std::vector<std::pair<Outcome, std::string>> cases = {
      {script_that_ends(), "fixed"},
      {Outcome(), "cannot tell"},
      {exit_with(1, "WRONG RESULT. Why"), "fails"},
      {exit_with(125, "Traceback: sys.exit('WRONG RESULT')"), "cannot tell"},
      {exit_with(3, ""), "fails differently"},
  };
  ScriptedExecutor executor({});
  for (const auto& [outcome, answer] : cases) {
    executor.on_script = [ending = outcome](const std::string&) { return ending; };
    EXPECT_EQ(replay(wrong_result("f", "layout"), workspace, executor, {}).name(), answer);
  }
}

}  // namespace
}  // namespace tensorhound
