// The scripts of findings and the canaries of the judge, on a library that is a C++ function.

#include "triage/script.h"

#include <gmock/gmock.h>

#include <csignal>

#include "fixtures.h"
#include "oracle/agreement.h"
#include "support/text.h"
#include "triage/canary.h"
#include "triage/isolation.h"
#include "triage/triage.h"

namespace tensorhound {
namespace {

class Scripts : public testing::Test {
 protected:
  Scripts() {
    for (const char* way : {"leaves", "describe", "other"})
      api.library.ways[way].source = fmt::format("def {}(y): return y", way);
    executor.on_program = [this](const Program&, const Mode& mode) {
      const bool is_wrong = mode.steps.empty() && ++tested_runs % period == 0;
      return Outcome{.results = {{"float32", {2}, {{1, is_wrong ? 5.0 : 2.0}}}}};
    };
    executor.on_script = [this](const std::string& source) {
      last_script = source;
      return Outcome{.status = Status::kExited, .message = "WRONG RESULT", .code = 1};
    };
  }

  Finding triaged(const Suspect& suspect) {
    return triage(suspect, context, {}, [](auto&...) { return true; }).value();
  }

  Suspect first_failure() {
    for (;;) {
      if (auto suspect = suspect_in(check, program_of(call), context, {})) return *suspect;
    }
  }

  ApiDescription api{"fake.f", "", "", {}, {"import fake"}, fake_library()};
  ScriptedExecutor executor{[](const Call&) { return death_by(SIGSEGV); }};
  ApiTraits api_traits;
  TestContext context{api, executor, api_traits};
  Call call = call_from(signature_from("fake.f(x: tensor)"), "(x=tensor(float32, [2], 1, 1))");
  Check check{.claim = {"layout", "result", "differs", "Why."},
              .trusted = Mode().then("other"),
              .judge = Agreement{.values = Values::kExact}};
  int period = 1;
  int tested_runs = 0;
  std::string last_script;
};

TEST_F(Scripts, AreSavedAsTheyWereRun) {
  const Finding finding = triaged(first_failure());
  EXPECT_EQ(finding.state, FindingState::kConfirmed);
  EXPECT_EQ(finding.script, last_script);
  EXPECT_FALSE(finding.rate.is_flaky());
  EXPECT_THAT(finding.script, testing::AllOf(testing::StartsWith(std::string(kHeadingWords)),
                                             testing::Not(testing::HasSubstr("for _ in")),
                                             testing::EndsWith(std::string(kGoneLine))));
}

TEST_F(Scripts, LoopOftenEnoughForAFailureThatComesAndGoes) {
  period = 50;
  const Finding finding = triaged(first_failure());
  EXPECT_EQ(finding.script, last_script);
  EXPECT_NEAR(static_cast<double>(finding.rate.failures) / finding.rate.tries, 0.02, 0.005);
  const size_t loop = finding.script.find("for _ in range(");
  ASSERT_NE(loop, std::string::npos);
  EXPECT_GT(std::stoi(finding.script.substr(loop + 15)), 400);
  EXPECT_THAT(finding.script.substr(loop), testing::HasSubstr("):\n    got = "));
}

TEST_F(Scripts, LeaveAFindingPendingWhereTheyCannotTell) {
  executor.on_script = [](const std::string& source) {
    return contains(source, "fake.f(")
               ? Outcome{.status = Status::kExited, .code = kCannotTellStatus}
               : script_that_ends();
  };
  EXPECT_EQ(triaged(first_failure()).state, FindingState::kPending);
}

TEST_F(Scripts, StartSeveralProcessesForACrashThatSomeEscape) {
  int runs = 0;
  executor.on_script = [&](const std::string& source) {
    last_script = source;
    return contains(source, "subprocess") || ++runs % 2 == 1 ? death_by(SIGSEGV)
                                                             : script_that_ends();
  };
  const Finding finding = triaged(crash_suspect(call, death_by(SIGSEGV)));
  EXPECT_EQ(finding.state, FindingState::kConfirmed);
  EXPECT_EQ(finding.rate, (Rate{2, 4}));
  EXPECT_EQ(finding.script, last_script);
  EXPECT_THAT(finding.script, testing::HasSubstr("subprocess.run("));
}

TEST_F(Scripts, CanariesShowWhetherAJudgeCanSee) {
  period = 1000;
  const Case test = check.case_of(program_of(call));
  const std::vector<std::vector<Result>> earlier = {{{"float32", {2}, {{7, 8}}}}};
  Check blind = check;
  blind.judge = [](Facts&) { return Agree(); };
  Random random(1);
  for (size_t kind = 0; kind < kCanaryKinds; ++kind) {
    Recording recording;
    ASSERT_FALSE(is_failure(examine(check, test, context, {}, recording)));
    const auto wrong =
        spoilt(recording.back().second.results, static_cast<Canary>(kind), earlier, random).value();
    EXPECT_TRUE(is_caught(wrong, check, test, context, {}, recording)) << kind;
    EXPECT_FALSE(is_caught(wrong, blind, test, context, {}, recording));
  }
}

}  // namespace
}  // namespace tensorhound
