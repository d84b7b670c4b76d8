#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "campaign/programs/compilers.h"
#include "cli/commands.h"
#include "cli/exit_status.h"
#include "cli/output.h"
#include "cli/run.h"
#include "cli/since.h"
#include "spec/rules/contracts.h"
#include "spec/rules/declarations.h"
#include "spec/rules/rule_file.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::ordered_json;

constexpr std::string_view kDefaultFuzzTime = "60s";

// The APIs with their rules, which are learned first where the workspace lacks them.
std::vector<Subject> subjects_with_rules(const Settings& settings) {
  CampaignOptions options = campaign_options_from(settings);
  options.only_learns = true;
  std::vector<Subject> subjects;
  const Run run(settings, options, [&](const Event& event) {
    const auto* obtained = std::get_if<RulesObtained>(&event);
    if (obtained != nullptr && !obtained->subject.rules.empty())
      subjects.push_back(obtained->subject);
  });
  if (Deadline::interrupted()) throw Interrupted();
  std::ranges::sort(subjects, {}, [](const Subject& subject) { return subject.description.name; });
  if (subjects.empty()) {
    throw UserError(
        "no valid call is known, so there are no rules. Give a call with --examples, or the rules "
        "with --rules.");
  }
  return subjects;
}

ordered_json rules_to_json(const RuleFile& file) {
  ordered_json overloads = ordered_json::array();
  for (const RuleSet& set : file.sets) {
    ordered_json rules = ordered_json::array();
    for (const Rule& rule : set.rules) {
      rules.push_back({{"rule", to_text(rule.expression)},
                       {"strength", rule.strength == Strength::kRequire ? "require" : "prefer"},
                       {"unless", rule.unless ? to_text(rule.unless->expression) : ""},
                       {"prevents", rule.prevents}});
    }
    overloads.push_back(
        {{"api", set.signature->api}, {"signature", to_text(*set.signature)}, {"rules", rules}});
  }
  ordered_json contracts = ordered_json::array();
  for (const auto& [apis, source, clauses] : file.contracts) {
    contracts.push_back({{"apis", apis}, {"source", source}, {"clauses", ordered_json::array()}});
    for (const Clause& clause : clauses) contracts.back()["clauses"].push_back(to_text(clause));
  }
  return {{"overloads", overloads}, {"contracts", contracts}};
}

RuleFile checked_rules(const std::string& path) {
  RuleFile file = read_rule_file(path);
  for (const RuleSet& set : file.sets) {
    if (Generator(set, {all_dtypes()}, 0).can_generate()) continue;
    throw UserError(
        fmt::format("{}: no call of {} was found that obeys all its rules. Look for two that "
                    "contradict each other.",
                    path, set.signature->api));
  }
  return file;
}

ExitStatus conclude_without_a_hunt(const Since& since, const Settings& settings,
                                   const Baseline& baseline, Workspace& workspace) {
  Results results{.gaps = since.import_gaps()};
  workspace.replace_gaps([](const std::string& /*target*/) { return false; }, results.gaps);
  weigh(results, baseline, settings);
  if (settings.json) {
    ordered_json document = tally_to_json({});
    add_results(document, results, workspace);
    document["interrupted"] = false;
    document["since"] = since.to_json();
    print_json(document);
  }
  return conclude(results);
}

}  // namespace

ExitStatus fuzz_command(const Settings& settings) {
  Settings with_budget = settings;
  if (!settings.time && !settings.calls) with_budget.time = kDefaultFuzzTime;
  const Compiler* compiler = nullptr;
  if (!settings.compiler.empty()) {
    const ChosenCompiler chosen =
        choose_compiler(settings.compiler, read_targets(settings.subjects));
    // ONNX's operators are no functions of Python, and only programs can call them.
    if (chosen.library->names_operators) return programs_command(with_budget);
    compiler = chosen.compiler;
    if (settings.oracles.empty()) with_budget.oracles = {"compile"};
    with_budget.invalid_share = settings.invalid_share.value_or(0);
  }
  CampaignOptions options = campaign_options_from(with_budget);
  options.hunt.oracles.compiler = settings.compiler;
  if (compiler != nullptr) compiler->prepare(options.worker);
  if (!settings.no_coverage) options.worker.covering = Covering::kOncePerWorker;
  const Baseline& baseline = options.baseline = baseline_from(settings);
  // Now, so that a wrong path shows before the run.
  if (!settings.coverage_file.empty()) write_coverage(settings.coverage_file, {});
  options.times_only_the_hunt = settings.is_recorded && !settings.time;
  const Stopwatch clock;
  std::optional<Since> since;
  if (!settings.since.empty()) {
    since.emplace(settings, options);
    Workspace workspace(settings.workspace);
    begin_run(settings, workspace, since->commit());
    fmt::print(settings.json ? stderr : stdout, "{}", since->in_words());
    if (options.targets.empty())
      return conclude_without_a_hunt(*since, settings, baseline, workspace);
  }
  std::vector<Place> reached;
  Run run(settings, options, [&](const Event& event) {
    if (const auto* ended = std::get_if<RunEnded>(&event)) reached = ended->coverage.places();
  });
  if (!settings.coverage_file.empty()) write_coverage(settings.coverage_file, reached);
  Results results = run.results(options, [&](Results& found) {
    if (since) since->weigh(found, run.tally, reached, run.workspace);
  });
  if (settings.localizes) localize_findings(settings, results.findings, run.workspace);
  weigh(results, baseline, settings);
  for (const Finding& finding : results.findings) run.tally.add(FindingUpdated{finding});
  if (settings.json) {
    ordered_json document = tally_to_json(run.tally);
    add_totals(document["apis"], run.workspace);
    add_results(document, results, run.workspace);
    document["interrupted"] = Deadline::interrupted();
    if (since) document["since"] = since->to_json();
    print_json(document);
  } else if (!run.tally.apis().empty() || !results.findings.empty()) {
    print_fuzz_summary(run.tally, run.has_failed_fast ? std::vector<Gap>() : results.gaps,
                       run.workspace, clock.seconds());
  }
  return conclude(results);
}

ExitStatus learn_command(const Settings& settings) {
  CampaignOptions options = campaign_options_from(settings);
  options.only_learns = true;
  options.learning.is_afresh = !settings.resume;
  options.learning.uses_shipped = false;
  if (settings.trains_classifier)
    options.classifier = {settings.training == "pairwise", settings.features == "relational"};
  const Run run(settings, options);
  if (settings.json) {
    print_json(tally_to_json(run.tally));
  } else {
    print_learn_summary(run.tally);
  }
  return ExitStatus::kClean;
}

ExitStatus rules_command(const Settings& settings) {
  if (settings.check.empty() && settings.subjects.empty()) {
    throw UserError("name an API, as in `tensorhound rules torch.gather`, or pass --check FILE.");
  }
  RuleFile file;
  auto& [sets, contracts] = file;
  if (settings.check.empty()) {
    for (Subject& subject : subjects_with_rules(settings)) {
      std::ranges::move(subject.rules, std::back_inserter(sets));
      if (!settings.compact)
        std::ranges::move(subject.description.contracts, std::back_inserter(contracts));
    }
  } else {
    file = checked_rules(settings.check);
  }
  for (RuleSet& set : settings.compact ? std::span(sets) : std::span<RuleSet>()) {
    for (Rule& rule : set.rules) rule.prevents.clear();
    set.examples.resize(std::min<size_t>(set.examples.size(), 1));
  }
  if (settings.json) {
    print_json(rules_to_json(file));
  } else if (settings.check.empty()) {
    fmt::print("{}", to_rule_file(sets));
    for (const Contract& contract : contracts) fmt::print("\n{}", to_text(contract));
  } else {
    size_t rules = 0;
    for (const RuleSet& set : sets) rules += set.rules.size();
    fmt::print("{} is sound: {} for {}{}.\n", settings.check, counted(rules, "rule"),
               counted(sets.size(), "signature"),
               contracts.empty() ? "" : ", and " + counted(contracts.size(), "contract"));
  }
  return ExitStatus::kClean;
}

ExitStatus sample_command(const Settings& settings) {
  ordered_json calls = ordered_json::array();
  for (const Subject& subject : subjects_with_rules(settings)) {
    const std::string& api = subject.description.name;
    CallMix mix(subject.rules, {}, subject.limits, settings.invalid_share.value_or(0),
                stable_hash(api, settings.seed));
    if (!mix.can_make_valid_calls()) {
      throw UserError(
          fmt::format("no call of {} within --dtypes and --max-elements obeys its rules. Widen "
                      "those, or correct the rules.",
                      api));
    }
    for (int64_t left = settings.count; left > 0 && !Deadline::interrupted(); --left) {
      const auto [call, intent] = mix.next();
      if (settings.json) {
        calls.push_back(intended_call_to_json(call, intent));
      } else {
        fmt::print("{}", to_json_line(intended_call_to_json(call, intent)));
      }
    }
  }
  if (settings.json) print_json({{"calls", calls}});
  return ExitStatus::kClean;
}

}  // namespace tensorhound
