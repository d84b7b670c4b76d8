#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>

#include "campaign/calls/steering.h"
#include "exec/coverage/function_name.h"
#include "exec/outcome_kind.h"
#include "fixtures.h"
#include "gen/generator.h"
#include "ir/elements.h"
#include "support/text.h"
#include "triage/identity.h"
#include "triage/isolation.h"
#include "triage/triage.h"

namespace tensorhound {
namespace {

ApiDescription fake_api() { return {"fake.f", "", "", {}, {"import fake"}, fake_library()}; }

TEST(FunctionName, IsWhatAPersonWouldSay) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"at::native::(anonymous namespace)::pool(at::Tensor const&, long) [clone .cold]",
       "at::native::pool"},
      {"std::tuple<A, B> ns::loss<float, (c10::ScalarType)4>(ns::X<int> const&)", "ns::loss"},
      {"void ref<void (char**)>::call<loop<ns::divide(It&)::{lambda()#1}::operator()() "
       "const::{lambda(int, int)#1}> >(long)",
       "ns::divide"},
      {"void run<int, ns::fill<float>(long) const::{lambda(long)#1}>(long)", "ns::fill"},
      {"ns::Grid::operator[](long) const", "ns::Grid::operator"},
      {"gemm.part.0", "gemm"},
  };
  for (const auto& [symbol, name] : cases) EXPECT_EQ(function_name(symbol), name);
}

TEST(Masking, GivesOneTextForOneCheck) {
  EXPECT_EQ(mask_message("size [2, 3] of Float is not -1 or 12x4 for 'add'"),
            mask_message("size [] of long int is not 7 or 1x1 for 'add'"));
  EXPECT_NE(mask_message("stride must be positive, got 0"),
            mask_message("padding must be positive, got 0"));
}

TEST(OutcomeKind, RunningOutOfMemoryIsNoBug) {
  Outcome aborted = death_by(SIGABRT);
  EXPECT_EQ(kind_of(aborted, fake_library()), OutcomeKind::kCrash);
  aborted.message = "terminate called after throwing an instance of 'std::bad_alloc'";
  EXPECT_EQ(kind_of(aborted, fake_library()), OutcomeKind::kTooCostly);
  EXPECT_EQ(kind_of(rejection("can't allocate memory: 4 GB"), fake_library()),
            OutcomeKind::kTooCostly);
}

std::string fingerprint(const Outcome& outcome, const std::vector<NamedFrame>& stack,
                        const std::string& api = "f") {
  return identify(outcome, stack, api, fake_library()).fingerprint;
}

TEST(Identity, FollowsTheInnermostFunctionOfAnOperator) {
  const NamedFrame kernel{"libnn.so", "nn::kernel"};
  const NamedFrame accessor{"libnn.so", "nn::Tensor::data"};
  const std::string original = fingerprint(death_by(SIGSEGV), {kernel, {"libnn.so", "nn::add"}});
  EXPECT_EQ(original, "v2|crash|SIGSEGV|nn::kernel");
  EXPECT_EQ(original,
            fingerprint(death_by(SIGBUS),
                        {{"libc.so.6", ""}, {"libblas.so", "sgemm"}, accessor, kernel}, "alias"));
  EXPECT_NE(original, fingerprint(death_by(SIGFPE), {kernel}));
  EXPECT_NE(original, fingerprint(death_by(SIGSEGV), {accessor, {"libnn.so", "nn::other"}}));
}

TEST(Identity, FallsBackOnTheApiWhereNoOperatorHasAName) {
  const std::vector<NamedFrame> stack = {
      {"_ctypes.so", "string_at"}, {"python3", "PyEval"}, {"libnn.so", "nn::callback"}};
  EXPECT_EQ(fingerprint(death_by(SIGSEGV), stack, "mine.op"), "v2|crash|SIGSEGV|mine.op");
}

TEST(Identity, DoesNotBlameTheAllocatorsCaller) {
  const NamedFrame release{"libc.so.6", "cfree"};
  EXPECT_EQ(fingerprint(death_by(SIGABRT), {release, {"libnn.so", "nn::a"}}),
            fingerprint(death_by(SIGSEGV), {release, {"libnn.so", "nn::b"}}));
}

TEST(Identity, OfAnAssertSurvivesARebuild) {
  const auto of = [](const std::string& place, const std::string& condition) {
    return fingerprint(
        rejection(condition + " INTERNAL ASSERT FAILED at " + place + ", please report. Got 3"),
        {});
  };
  EXPECT_EQ(of("\"/ci/build7/src/Norm.cpp\":12", "n > 0"),
            of("\"/home/me/src/Norm.cpp\":480", "n > 0"));
  EXPECT_NE(of("\"/src/Norm.cpp\":12", "n > 0"), of("\"/src/Pool.cpp\":12", "n > 0"));
  EXPECT_NE(of("\"/src/Norm.cpp\":12", "n > 0"), of("\"/src/Norm.cpp\":12", "defined"));
}

class Confirmation : public testing::Test {
 protected:
  Finding confirm_last(const std::vector<Call>& history) {
    ApiTraits api_traits;
    const ApiDescription api = fake_api();
    const TestContext context{api, executor, api_traits, {&rules, 1}};
    return triage(isolate(history, context, {}).value(), context, {}, [](auto&...) { return true; })
        .value();
  }

  static Call stored_call(const Finding& finding) { return finding.test->program.call_at(0); }

  RuleSet rules = rules_from(
      "api fake.f(a: tensor, b: tensor, dims: list[int], rate: float = 1.0)\nrequire len(dims) != "
      "1");
  Call bulky =
      call_from(rules.signature, R"((a=tensor(int32, [4, 7, 3], -2147483648, 9, "strided", "edges"),
      b=tensor(float64, [6, 5], -3, 3, "transposed"), dims=[5, 900, -3], rate=0.37))");
  ScriptedExecutor executor{[](const Call& call) {
    const std::vector<double> elements = build_storage(call.arguments[0].tensor).parts;
    const bool fails = call.arguments[0].tensor.dtype == DType::kInt32 &&
                       std::ranges::count(elements, -0x1p31) > 0 &&
                       call.arguments[1].tensor.shape.elements() >= 3 &&
                       std::ranges::any_of(call.arguments[2].items,
                                           [](const Value& dim) { return dim.integer < 0; });
    return fails ? death_by(SIGFPE) : Outcome();
  }};
};

TEST_F(Confirmation, ShrinksToTheExactMinimumThatIsStillValid) {
  executor.on_script = [](const std::string&) { return death_by(SIGFPE); };
  const Finding finding = confirm_last({bulky});
  EXPECT_EQ(finding.state, FindingState::kConfirmed);
  EXPECT_EQ(tier_of(finding), Tier::kEdge);
  EXPECT_EQ(arguments_to_text(stored_call(finding)),
            "(a=tensor(int32, [], -2147483648, -2147483648), b=tensor(float32, [3], 1, 1), "
            "dims=[1, -1])");
}

TEST_F(Confirmation, KeepsTheOriginalWhereOnlyItsScriptFails) {
  executor.on_script = [](const std::string& source) {
    return source.find("900") == std::string::npos ? script_that_ends() : death_by(SIGFPE);
  };
  const Finding finding = confirm_last({bulky});
  EXPECT_EQ(finding.state, FindingState::kConfirmed);
  EXPECT_EQ(stored_call(finding).arguments, bulky.arguments);
}

TEST_F(Confirmation, RefusesAScriptWithAnotherSymptom) {
  executor.on_script = [](const std::string& source) {
    return contains(source, "fake.f(") ? death_by(SIGABRT) : script_that_ends();
  };
  EXPECT_EQ(confirm_last({bulky}).state, FindingState::kPending);
}

TEST_F(Confirmation, BlamesTheCallThatDamagedMemoryAndNotItsVictim) {
  int damage = 0;
  executor.on_new_process = [&] { damage = 0; };
  executor.behave = [&](const Call& call) {
    if (damage >= 5) return death_by(SIGABRT);
    damage += call.arguments[2].items.size() == 3 ? 1 : 0;
    return Outcome();
  };
  executor.on_script = [](const std::string&) { return death_by(SIGABRT); };
  Call victim = bulky;
  victim.arguments[2].items.clear();
  const Finding finding = confirm_last({victim, bulky, victim});
  EXPECT_EQ(stored_call(finding).arguments[2].items.size(), 3U);
  // Several times the 100 calls that have shown it, which may have been luck.
  EXPECT_THAT(finding.script, testing::ContainsRegex("for _ in range.([2-9]|1[0-9])00.:"));
}

TEST(Steering, AvoidsAKnownCrashAndLittleElse) {
  const RuleSet set = rules_from("api f(x: tensor, n: int, flag: bool)");
  const auto crashes = [](const Call& call) {
    return call.arguments[1].integer < 0 && call.arguments[2].integer != 0;
  };
  Generator generator(set, usual_limits(), 1);
  Steering steering;
  int would_crash = 0;
  int crashed = 0;
  int lost = 0;
  for (int count = 0; count < 50'000; ++count) {
    const Call call = generator.valid();
    would_crash += crashes(call) ? 1 : 0;
    if (steering.should_skip(call)) {
      lost += crashes(call) ? 0 : 1;
    } else if (crashes(call)) {
      ++crashed;
      steering.add_failure(call, "bug", Expense::kProcess);
    } else {
      steering.add_survivor(call);
    }
  }
  EXPECT_GT(would_crash, 2000);
  EXPECT_LT(crashed, 50);
  EXPECT_LT(lost, 500);
}

}  // namespace
}  // namespace tensorhound
