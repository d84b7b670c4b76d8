// Scores the judge on recorded cases, for sight and for noise, or records them. It reads one case a
// line from its input; docs/benchmarks.md shows both uses.
#include <fmt/format.h>

#include <iostream>
#include <map>

#include "campaign/subject.h"
#include "exec/outcome_kind.h"
#include "exec/worker_pool.h"
#include "gen/generator.h"
#include "oracle/oracles.h"
#include "recorded_case.h"
#include "spec/rules/declarations.h"
#include "spec/rules/rule_file.h"
#include "store/shipped_rules.h"
#include "support/error.h"
#include "support/json.h"
#include "triage/examination.h"

namespace tensorhound {
namespace {

using nlohmann::json;

constexpr size_t kSurveyedCalls = 64;
constexpr double kMostSurveyedElements = 64;
constexpr double kSurveySeconds = 5;
// So that the recordings stay small enough to keep.
constexpr size_t kLongestRecord = 200'000;

// As a hunt would come to know the API, from calls that obey these rules.
ApiTraits traits_of(const Subject& subject, std::vector<RuleSet> rules, const Call& own,
                    Executor& executor) {
  const ApiDescription& api = subject.description;
  if (rules.empty()) rules = ShippedRules().find(api.library, api.name).rules;
  if (rules.empty()) rules.push_back({own.signature});
  ApiTraits known;
  known.add_types_of(own);
  // A hunt only gets to the checks of such tensors once the API has taken one.
  known.takes_sparse = known.takes_quantized = known.takes_float8 = true;
  survey_call(own, {api, executor, known}, {});
  const Deadline deadline(kSurveySeconds);
  for (const RuleSet& set : rules) {
    Generator generator(set,
                        {{DType::kFloat32, DType::kFloat64, DType::kInt64, DType::kBool},
                         kMostSurveyedElements,
                         false},
                        0);
    for (size_t count = 0; generator.can_generate() && count < kSurveyedCalls && !deadline.passed();
         ++count)
      survey_call(generator.valid(), {api, executor, known}, deadline);
  }
  return known;
}

// `wanted` has a finding's case, or a call with the oracle and the subject of a check.
json started_record(const json& wanted, const Subject& subject, Executor& executor) {
  ApiDescription api = subject.description;
  const RuleFile own = parse_rules_and_contracts(wanted.value("rules", ""), "the rules");
  std::optional<Case> test;
  if (wanted.contains("case")) test = case_from_text(json_text(wanted["case"]));
  const std::string arguments = wanted.value("call", "");
  TokenStream tokens(arguments);
  const Call call =
      test ? test->program.call_at(0) : read_arguments(tokens, subject.declared.at(0));
  std::string contracts = wanted.value("contracts", "");
  if (!api.is_of_the_library && writes_to_its_inputs(call, api, executor, {}))
    contracts += fmt::format("\ncontract \"{}\"\n  writes\n", api.name);
  for (const Contract& each : parse_rules_and_contracts(contracts, "the contracts").contracts)
    api.contracts.push_back(each);
  ApiTraits known = traits_of(subject, own.sets, call, executor);
  const OracleOptions options{.reference = wanted.value("reference", "")};
  for (const Check& check : checks_for(api, options)) {
    const bool is_it =
        test ? check.tested == test->tested && check.trusted == test->trusted
             : check.claim.subject == wanted.value("subject", "") && check.applies(call, known);
    if (!is_it || check.claim.oracle != wanted.value("oracle", "")) continue;
    // The hunt that made the finding has shown that, on more calls than these.
    if (test && check.scope.needs_elementwise_api)
      known = {.elementwise = kSurveyedCalls, .takes_float64 = known.takes_float64};
    json record = record_of(check, check.case_of(program_of(call)), api, known, options);
    record["contracts"] = contracts;
    for (const char* field : {"set", "label", "is_fault"}) record[field] = wanted.at(field);
    if (wanted.contains("expected")) record["expected"] = wanted["expected"];
    return record;
  }
  throw Untestable("it has no such check");
}

void record_all(const std::string& python) {
  std::unique_ptr<Executor> worker;
  std::optional<WorkerPool> pool;
  for (std::string line; std::getline(std::cin, line);) {
    json record = json::parse(line);
    const bool is_started = record.contains("outcomes");
    const std::string name = is_started ? record["api"]["name"] : record["api"];
    if (is_started && verdict_on(record)) {
      record["verdict"] = verdict_on(record);
      fmt::print("{}\n", json_text(record));
      continue;
    }
    if (!worker) {
      worker = make_worker(
          {.python = find_interpreter(python), .targets = {name}, .purpose = "comparing"});
      pool.emplace(*worker, Install());
    }
    try {
      const Subject subject = make_subject(*pool, name, {.allow_side_effects = true});
      if (!is_started) record = started_record(record, subject, *pool);
      complete(record, subject.description, *pool);
    } catch (const Untestable& error) {
      fmt::print(stderr, "{} is not recorded: {}\n", name, error.what());
    }
    if (json_text(record).size() > kLongestRecord) {
      fmt::print(stderr, "{} is not recorded: its results are too long\n", name);
      continue;
    }
    // One that needs another interpreter stays as it is.
    if (record.contains("outcomes")) fmt::print("{}\n", json_text(record));
  }
}

struct Score {
  int faults = 0;
  int caught = 0;
  int innocent = 0;
  int accused = 0;
};

// False if a verdict is not the expected one, or else the recorded one.
bool score_all() {
  std::map<std::string, Score> scores;
  bool is_unchanged = true;
  for (std::string line; std::getline(std::cin, line);) {
    const json record = json::parse(line);
    const std::string verdict = verdict_on(record).value_or("needs a run that is not recorded");
    const int has_failed = verdict == "failure" ? 1 : 0;
    Score& score = scores[record.at("set")];
    ++(record.at("is_fault") ? score.faults : score.innocent);
    (record.at("is_fault") ? score.caught : score.accused) += has_failed;
    const json& expected = record.at(record.contains("expected") ? "expected" : "verdict");
    if (json(verdict) == expected) continue;
    is_unchanged = false;
    fmt::print("{} ({}): was {}, and is now \"{}\"\n", record["api"]["name"].get<std::string>(),
               record["label"].get<std::string>(), json_text(expected), verdict);
  }
  for (const auto& [set, score] : scores)
    fmt::print("{}: {} of {} faults caught, {} of {} other cases accused\n", set, score.caught,
               score.faults, score.accused, score.innocent);
  return is_unchanged && !scores.empty();
}

}  // namespace
}  // namespace tensorhound

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.empty()) return tensorhound::score_all() ? 0 : 1;
  if (words.size() != 2 || words[0] != "--record") {
    fmt::print(stderr, "usage: judge_score [--record PYTHON] <CASES\n");
    return 2;
  }
  tensorhound::record_all(words[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
