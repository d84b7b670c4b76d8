#include "recorded_case.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <functional>

#include "ir/call_json.h"
#include "ir/python_text.h"
#include "oracle/oracles.h"
#include "spec/rules/rule_file.h"
#include "store/shipped_rules.h"
#include "support/json.h"
#include "support/json_defaults.h"
#include "support/text.h"

namespace tensorhound {

using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Library, name, assert_markers, memory_markers,
                                                plumbing, over_readers, plain_cpu, compiler_errors,
                                                compile_seconds, devices, prefers_devices, folder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Variants, method, in_place, never_mutates,
                                                never_aliases, is_operator)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ApiDescription, name, library, variants, operation,
                                                references, other_libraries, has_weights,
                                                is_of_the_library, is_own_code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ApiTraits, surveyed, random, filled, unwritten,
                                                elementwise, without_result, mixes_elements,
                                                takes_tensors, takes_float64, takes_sparse,
                                                takes_quantized, takes_float8)

void to_json(json& out, const Install& install) { out = install.python.string(); }
void from_json(const json& in, Install& install) { install.python = in.get<std::string>(); }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(OracleOptions, chosen, device, against, reference)

// The numbers are text, since JSON has no NaN.
void to_json(json& out, const Result& result) {
  out = {result.type,
         result.shape,
         result.numbers ? json(fmt::to_string(fmt::join(*result.numbers, " "))) : json(),
         result.class_name,
         result.remainders,
         result.text};
}

void from_json(const json& in, Result& result) {
  result = {in[0], in[1], std::nullopt, in[3], in[4], in[5]};
  if (in[2].is_null()) return;
  result.numbers.emplace();
  for (const std::string& word : split(in[2].get<std::string>(), ' ')) {
    if (!word.empty()) result.numbers->push_back(std::strtod(word.c_str(), nullptr));
  }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Outcome, status, error_type, message, code, origin,
                                                allocation_had_failed, results)

namespace {

constexpr size_t kLongestMessage = 300;

std::string key_of(const Mode& mode) {
  const auto& changed = mode.changed_argument;
  return fmt::format(
      "{} {} on {} #{}{}", to_python(mode), mode.substitute, static_cast<int>(mode.host),
      mode.repeat,
      changed ? fmt::format(" {}={}", changed->first, json_text(value_to_json(changed->second)))
              : "");
}

ApiDescription api_in(const json& record, const Case& test) {
  ApiDescription api = record.at("api");
  api.library.dtypes = all_dtypes();
  for (const std::string& way : split(record.at("ways").get<std::string>(), ' '))
    api.library.ways[way];
  const Signature& signature = *test.program.statements.front().call.signature;
  OverloadDescription& overload = api.overloads.emplace_back();
  overload.constructor_arity = signature.constructor_arity;
  for (const Parameter& parameter : signature.parameters)
    overload.parameters.push_back({parameter, ""});
  api.library.folder = ADAPTERS_FOLDER "/" + api.library.folder;
  api.contracts = contracts_of(api, shipped_contracts(api.library));
  for (const Contract& own :
       parse_rules_and_contracts(record.value("contracts", ""), "a record").contracts)
    api.contracts.push_back(own);
  return api;
}

// Gets the outcome of each run that the judge asks for, until there is none.
std::optional<std::string> judged(
    const json& record,
    const std::function<const json*(const Check&, const Case&, const Mode&)>& outcome_of) {
  const Case test = case_from_text(json_text(record.at("case")));
  const ApiDescription api = api_in(record, test);
  const ApiTraits known = record.at("traits");
  const Checks checks = checks_for(api, record.at("options"));
  const auto check = std::ranges::find_if(checks, [&](const Check& each) {
    return each.key() == record.value("check", "") && each.applies(test.program.call_at(0), known);
  });
  if (check == checks.end()) return kDoesNotApply;
  Recording recording;
  for (Facts facts(test, api, known, recording);;) {
    const Verdict verdict = check->judge(facts);
    const std::vector<Mode> missing = facts.take_missing();
    if (missing.empty()) return name_of(verdict);
    for (const Mode& mode : missing) {
      const json* outcome = outcome_of(*check, test, mode);
      if (outcome == nullptr) return std::nullopt;
      recording.emplace_back(mode, outcome->get<Outcome>());
    }
  }
}

}  // namespace

std::string name_of(const Verdict& verdict) {
  if (const auto* open = std::get_if<Inconclusive>(&verdict)) return open->reason;
  return is_failure(verdict) ? "failure" : "agree";
}

json record_of(const Check& check, const Case& test, const ApiDescription& api,
               const ApiTraits& known, const OracleOptions& options) {
  json record = {{"api", api},
                 {"options", options},
                 {"traits", known},
                 {"check", check.key()},
                 {"case", json::parse(case_to_text(test))},
                 {"outcomes", json::object()}};
  record["api"]["library"]["folder"] = std::filesystem::path(api.library.folder).filename();
  std::vector<std::string> ways;
  ways.reserve(api.library.ways.size());
  for (const auto& [name, way] : api.library.ways) ways.push_back(name);
  record["ways"] = fmt::to_string(fmt::join(ways, " "));
  return record;
}

std::optional<std::string> verdict_on(const json& record) {
  const json& outcomes = record.at("outcomes");
  return judged(record, [&](const Check&, const Case&, const Mode& mode) {
    const auto found = outcomes.find(key_of(mode));
    return found == outcomes.end() ? nullptr : &*found;
  });
}

void complete(json& record, const ApiDescription& api, Executor& executor) {
  json outcomes = json::object();
  const auto run = [&](const Check& check, const Case& test, const Mode& mode) {
    json& recorded = outcomes[key_of(mode)];
    recorded = record["outcomes"].value(key_of(mode), recorded);
    if (!recorded.is_null()) return &recorded;
    if (mode.needs_fresh_process) executor.forget_state();
    Outcome outcome =
        executor.observe(test.program, {&mode, 1}, api, {{}, check.cost.most_seconds}).front();
    // A message may name the folders of the machine.
    std::vector<std::string> words = split(outcome.message.substr(0, kLongestMessage), ' ');
    for (std::string& word : words) word.erase(0, word.rfind('/') + 1);
    outcome.message = fmt::to_string(fmt::join(words, " "));
    return &(recorded = outcome);
  };
  record["verdict"] = judged(record, run);
  record["outcomes"] = std::move(outcomes);
}

}  // namespace tensorhound
