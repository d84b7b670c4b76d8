// Each oracle on results that were recorded from PyTorch, with no Python.
// `TENSORHOUND_RECORD=layout,memory unit_tests --gtest_filter='Recorder*'` records the verdicts of
// those oracles anew, in tests/fixtures/verdicts. So does `all`.

#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "campaign/subject.h"
#include "exec/introspection.h"
#include "exec/worker_pool.h"
#include "fixtures.h"
#include "gen/values.h"
#include "ir/python_text.h"
#include "oracle/model_oracles.h"
#include "oracle/oracles.h"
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
  OracleOptions options{.device = "toy", .against = "other"};
  options.chosen = {oracle};
  if (oracle == "reference") options.reference = "wrong_ops.true_sine";
  return options;
}

std::string name_of(const Verdict& verdict) {
  if (const auto* open = std::get_if<Inconclusive>(&verdict))
    return "inconclusive: " + open->reason;
  return is_failure(verdict) ? "failure" : "agree";
}

std::string key_of(const Mode& mode) {
  return fmt::format("{} on {} #{}{}", to_python(mode), static_cast<int>(mode.host), mode.repeat,
                     mode.changed_argument
                         ? fmt::format(" with {}={}", mode.changed_argument->first,
                                       mode.changed_argument->second.number())
                         : "");
}

// As text, since JSON has no NaN.
json to_record(const Outcome& outcome) {
  json results = json::array();
  for (const Result& result : outcome.results)
    results.push_back(
        {result.type, result.shape,
         result.numbers ? json(fmt::format("{}", fmt::join(*result.numbers, " "))) : json(),
         result.class_name});
  return {outcome.status, outcome.error_type, outcome.message.substr(0, 200), outcome.code,
          results,        outcome.origin};
}

Outcome from_record(const json& record) {
  Outcome outcome{record[0], record[1], record[2], record[3]};
  if (record.size() > 5) outcome.origin = record[5];
  for (const json& each : record[4]) {
    Result& result = outcome.results.emplace_back(Result{each[0], each[1], std::nullopt, each[3]});
    if (each[2].is_null()) continue;
    std::istringstream words(each[2].get<std::string>());
    result.numbers.emplace();
    for (std::string word; words >> word;)
      result.numbers->push_back(std::strtod(word.c_str(), nullptr));
  }
  return outcome;
}

auto fields_of(ApiTraits& known) {
  return std::tie(known.surveyed, known.random, known.filled, known.unwritten, known.elementwise,
                  known.mixes_elements, known.takes_float64);
}

Verdict judge_again(const json& fixture, const OracleOptions& options) {
  ApiDescription api{fixture["api"], "", "", {}, {}, fake_library()};
  api.library.plain_cpu = "PORTABLE=1";
  api.library.compile_seconds = 3;
  fixture["references"].get_to(api.references);
  fixture["other_libraries"].get_to(api.other_libraries);
  api.is_of_the_library = false;
  for (const std::string way : fixture["ways"]) api.library.ways[way];
  api.variants = {fixture["variants"][0], fixture["variants"][1], fixture["variants"][2],
                  fixture["variants"][3]};
  ApiTraits known;
  fields_of(known) =
      fixture["traits"].get<std::tuple<size_t, size_t, size_t, size_t, size_t, bool, bool>>();
  const Checks checks = checks_for(api, options);
  const auto check = std::ranges::find(checks, fixture["check"].get<std::string>(), &Check::key);
  if (check == checks.end()) return Inconclusive{"there is no such check any more"};
  const Case test = case_from_text(json_text(fixture["case"]));
  Recording recording;
  for (Facts facts(test, api, known, recording);;) {
    const Verdict verdict = check->judge(facts);
    const std::vector<Mode> missing = facts.take_missing();
    if (missing.empty()) return verdict;
    for (const Mode& mode : missing)
      recording.emplace_back(mode, from_record(fixture["outcomes"].at(key_of(mode))));
  }
}

class RecordedVerdicts : public testing::TestWithParam<std::string> {};

TEST_P(RecordedVerdicts, AreGivenAgainAndIncludeAPlantedFault) {
  std::ifstream file(fixture_of(GetParam()));
  std::set<std::string> verdicts;
  for (std::string line; std::getline(file, line);) {
    const json fixture = json::parse(line);
    EXPECT_EQ(name_of(judge_again(fixture, options_for(GetParam()))),
              fixture["verdict"].get<std::string>())
        << fixture["api"] << fixture["check"];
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
      json fixture = {{"api", api.name},
                      {"check", check.key()},
                      {"references", api.references},
                      {"other_libraries", api.other_libraries},
                      {"traits", fields_of(known)},
                      {"outcomes", json::object()}};
      Recording recording;
      fixture["verdict"] = name_of(examine(check, test, context, {}, recording));
      if (fixture["verdict"] == "inconclusive: the check does not apply" ||
          fixture["verdict"] == "inconclusive: the API mixes elements")
        continue;
      fixture["case"] = json::parse(case_to_text(test));
      fixture["variants"] = {api.variants.method, api.variants.in_place, api.variants.never_mutates,
                             api.variants.never_aliases};
      std::set<std::string> ways = {"lowered", "shares_memory"};
      for (const auto& [mode, outcome] : recording)
        fixture["outcomes"][key_of(mode)] = to_record(outcome);
      for (const Mode& mode : {test.tested, *test.trusted}) {
        for (const Step& step : mode.steps) ways.insert(step.way);
      }
      fixture["ways"] = ways;
      fixtures.try_emplace(
          fmt::format("{} {} {}", check.claim.oracle,
                      is_failure(judge_again(fixture, options)) ? check.claim.subject : "",
                      fixture["verdict"].get<std::string>()),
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
  WorkerPool pool(*worker, repaired);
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

TEST(CrashOracle, BlamesNeitherARefusalNorTheMemoryLimit) {
  const auto of = [](const Outcome& outcome) {
    return name_of(judged(crash_check({}), one_layer(), [&](const Mode&) { return outcome; }));
  };
  EXPECT_EQ(of(death_by(SIGSEGV)), "failure");
  EXPECT_EQ(of(rejection("x INTERNAL ASSERT FAILED")), "failure");
  EXPECT_EQ(of(rejection("bad axis")), "agree");
  Outcome starved = death_by(SIGSEGV);
  starved.allocation_had_failed = true;
  EXPECT_EQ(of(starved), "inconclusive: out of memory");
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
  EXPECT_EQ(name_of(with_nudged(1.1)), "inconclusive: rounding explains the difference");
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
