// Each oracle on results that were recorded from PyTorch, with no Python.
// `TENSORHOUND_RECORD=layout,memory unit_tests --gtest_filter='Recorder*'` records the verdicts of
// those oracles anew, in tests/fixtures/verdicts. So does `all`.

#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>

#include "campaign/subject.h"
#include "exec/introspection.h"
#include "exec/worker_pool.h"
#include "fixtures.h"
#include "gen/values.h"
#include "oracle/model_oracles.h"
#include "oracle/oracles.h"
#include "recorded_case.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"
#include "triage/examination.h"

namespace tensorhound {
namespace {

using nlohmann::json;

std::filesystem::path fixture_of(const std::string& oracle) {
  return TARGETS_FOLDER "/../fixtures/verdicts/" + oracle + ".jsonl";
}

// Every oracle defers to a reference, which is that of the sines alone.
OracleOptions options_for(const std::string& oracle) {
  OracleOptions options{.device = "toy", .against = {"other"}};
  options.chosen = {oracle};
  if (oracle == "reference") options.reference = "wrong_ops.true_sine";
  return options;
}

class RecordedVerdicts : public testing::TestWithParam<std::string> {};

TEST_P(RecordedVerdicts, AreGivenAgainAndIncludeAPlantedFault) {
  std::ifstream file(fixture_of(GetParam()));
  std::set<std::string> verdicts;
  for (std::string line; std::getline(file, line);) {
    const json fixture = json::parse(line);
    EXPECT_EQ(verdict_on(fixture), fixture["verdict"].get<std::string>())
        << fixture["api"]["name"] << fixture["check"];
    verdicts.insert(fixture["verdict"].get<std::string>());
  }
  EXPECT_THAT(verdicts, testing::IsSupersetOf({"agree", "failure"}));
}

INSTANTIATE_TEST_SUITE_P(Oracles, RecordedVerdicts,
                         testing::Values("precision", "layout", "vector", "vmap", "variants",
                                         "gradient", "compile", "device", "version", "reference",
                                         "independent", "identity", "memory"),
                         [](const auto& each) { return each.param; });

// Keeps the first case of each subject and verdict.
void record(const std::string& name, const OracleOptions& options, Executor& executor,
            std::map<std::string, std::string>& fixtures) {
  const Subject subject = make_subject(describe(executor, "wrong_ops." + name),
                                       {{DType::kFloat32, DType::kFloat64}, 8});
  const ApiDescription& api = subject.description;
  Drawer drawer(1, subject.limits);
  ApiTraits known;
  const TestContext context{api, executor, known};
  std::vector<Call> calls;
  while (calls.size() < (options.includes("precision") ? 300 : 40)) {
    const Call call = drawer.plain_call(subject.declared.front());
    if (!returned(executor.run({&call, 1}, {.seconds_per_call = 20}).at(0))) continue;
    survey_call(calls.emplace_back(call), context, {});
  }
  for (const Check& check : checks_for(api, options)) {
    for (Call call :
         std::span(calls).first(check.tested.host == Host::kCompiler ? 3 : calls.size())) {
      check.scope.prepare(call, known, drawer.random());
      vary_elements(call, drawer.random());
      const Case test = check.case_of(program_of(call));
      json fixture = record_of(check, test, api, known, options);
      complete(fixture, api, executor);
      const std::string verdict = fixture["verdict"];
      if (verdict != kDoesNotApply)
        fixtures.try_emplace(verdict + (verdict == "failure" ? check.claim.subject : ""),
                             json_text(fixture));
    }
  }
}

TEST(Recorder, WritesTheFixturesAnew) {
  const char* wanted = std::getenv("TENSORHOUND_RECORD");
  if (wanted == nullptr) GTEST_SKIP() << "TENSORHOUND_RECORD is not set";
  std::filesystem::current_path(TARGETS_FOLDER);
  const std::string repaired = testing::TempDir() + "repaired";
  write_file_atomically(repaired, "#!/bin/sh\nPLANTED_FIXED=1 exec python3 \"$@\"\n");
  std::filesystem::permissions(repaired, std::filesystem::perms::owner_all);
  const auto worker = make_worker(
      {.python = find_interpreter(""), .imports = {"wrong_ops"}, .purpose = "comparing"});
  WorkerPool pool(*worker, {repaired});
  std::map<std::string, std::string> fixtures;
  const std::vector<std::pair<std::string, std::string>> plan = {
      {"precision", "softplus variance any_argmax"},
      {"layout", "row_sums rolled any_argmax"},
      {"vector", "double sine"},
      {"vmap", "running_sum"},
      {"variants", "shift negate halve total"},
      {"gradient", "cube_reverse cube_forward cube_second kinked guarded"},
      {"compile", "scale sine"},
      {"device", "ported sine"},
      {"version", "sine kinked"},
      {"reference", "sine right_sine"},
      {"independent", "tanh"},
      {"identity", "shares"},
      {"memory", "checksum pad blank"}};
  for (const auto& [oracle, names] : plan) {
    if (!contains(wanted, oracle) && !contains(wanted, "all")) continue;
    for (const std::string& name : split(names, ' '))
      record(name, options_for(oracle), pool, fixtures);
    std::string text;
    for (const auto& [key, line] : fixtures) text += line + "\n";
    write_file_atomically(fixture_of(oracle), text);
    EXPECT_FALSE(std::exchange(fixtures, {}).empty());
  }
}

Verdict judged(const Check& check, const Program& program,
               const std::function<Outcome(const Mode&)>& outcome_of) {
  ScriptedExecutor executor({});
  executor.on_program = [&](const Program&, const Mode& mode) { return outcome_of(mode); };
  const ApiDescription api{"f", "", "", {}, {}, fake_library()};
  ApiTraits known;
  Recording recording;
  return examine(check, check.case_of(program), {api, executor, known}, {}, recording);
}

Program one_layer() {
  return {{{Tensor{.shape = {2}}}},
          {{Call(signature_from("Relu()")), false, Layer{.result = {.shape = {2}}}}},
          {0}};
}

Outcome numbers(const std::vector<double>& each) {
  Outcome outcome;
  for (const double number : each) outcome.results.push_back({"float32", {}, std::vector{number}});
  return outcome;
}

TEST(VariantsOracle, LetsOnlyAnOverloadWithOutputsWriteToItsArguments) {
  ApiDescription api{"f", "", "", {}, {}, fake_library()};
  api.variants.never_mutates = true;
  for (const char* way : {"inputs_before", "inputs_after"}) api.library.ways[way];
  const Check check = checks_for(api, {.chosen = {"variants"}}).at(0);
  const auto applies_to = [&](const std::string& signature) {
    return check.applies(call_from(signature_from(signature), "(y=tensor(float32, [2]))"), {});
  };
  EXPECT_TRUE(applies_to("f(y: tensor)"));
  EXPECT_FALSE(applies_to("f(*, y?: tensor)"));
}

TEST(ApiTraits, BlameRandomnessOnTheOptionThatBringsIt) {
  const auto signature = signature_from("f(x: tensor, dropout: float = 0.0, bias: bool = true)");
  const Call plain = call_from(signature, "(x=tensor(float32, [2]))");
  const Call dropping = call_from(signature, "(x=tensor(float32, [2]), dropout=0.5)");
  ApiTraits known;
  const auto survey = [&](const Call& call, double again) {
    known.add_survey(call, {}, std::vector{numbers({1}), numbers({again}), numbers({1})});
  };
  for (int count = 0; count < 7; ++count) {
    survey(plain, 1);
    survey(dropping, 2);
  }
  EXPECT_FALSE(known.is_repeatable(plain));
  survey(plain, 1);
  EXPECT_TRUE(known.is_repeatable(plain));
  EXPECT_FALSE(known.is_repeatable(dropping));
  survey(plain, 2);
  EXPECT_FALSE(known.is_repeatable(plain));
}

TEST(CrashOracle, BlamesNeitherARefusalNorTheMemoryLimit) {
  const auto of = [](const Outcome& outcome) {
    return name_of(judged(crash_check({}), one_layer(), [&](const Mode&) { return outcome; }));
  };
  EXPECT_EQ(of(death_by(SIGSEGV)), "failure");
  EXPECT_EQ(of(rejection("x INTERNAL ASSERT FAILED")), "failure");
  EXPECT_EQ(of(rejection("bad axis")), "agree");
  Outcome starved = death_by(SIGSEGV);
  starved.allocation_had_failed = true;
  EXPECT_EQ(of(starved), kOutOfMemory);
}

TEST(ModelOracles, TakeAnOrdinaryErrorForAFault) {
  EXPECT_TRUE(is_failure(judged(model_failure_check({{"eager"}}), one_layer(),
                                [](const Mode&) { return rejection("no"); })));
}

TEST(ModelOracles, NameWhatDiffersUnlessANudgeMovesItAsFar) {
  const auto with_nudged = [](double gradient) {
    return judged(relation_check({{"eager"}}), one_layer(), [=](const Mode& mode) {
      return numbers({1, 1,
                      !mode.reads_twins                         ? 1.5
                      : mode.steps.back().way == "nudged_model" ? gradient
                                                                : 1});
    });
  };
  EXPECT_EQ(std::get<Failure>(with_nudged(1.000001)).claim->title,
            "has another gradient than an equivalent model");
  EXPECT_EQ(name_of(with_nudged(1.1)), kRounding);
}

TEST(ModelOracles, MeasureASlowStepAgainBeforeTheyBlameIt) {
  const CostScale scale{.seconds_per_node = 1e-5};
  const auto suspected_at = [&](double seconds) {
    return scale.suspect_cost(one_layer(), one_layer(), {{"eager"}}, numbers({seconds, 0, 0}),
                              nullptr);
  };
  EXPECT_FALSE(suspected_at(0.001));
  const Check check = suspected_at(0.5).value();
  EXPECT_EQ(name_of(judged(check, one_layer(), [](const Mode&) { return numbers({0.5}); })),
            "failure");
  EXPECT_EQ(name_of(judged(check, one_layer(), [](const Mode&) { return numbers({0.001}); })),
            "agree");
}

}  // namespace
}  // namespace tensorhound
