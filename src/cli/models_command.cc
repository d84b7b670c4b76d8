// `tensorhound models`.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "campaign/models/campaign.h"
#include "cli/commands.h"
#include "cli/exit_status.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "gen/models/importer.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using models::Diversity;
using models::ModelTally;
using nlohmann::ordered_json;

models::ModelCampaignOptions options_from(const Settings& settings) {
  const Manifest& framework = framework_named(settings.framework);
  models::ModelFuzzOptions hunt{
      .framework = &framework,
      .plain = {framework.model_modes.front(), settings.device.empty() ? "cpu" : settings.device,
                settings.steps > 0 ? static_cast<int>(settings.steps) : Setting().usual_steps},
      .were_modes_chosen = !settings.modes.empty(),
      .policy = settings.policy,
      .seed = settings.seed,
      .mutants = settings.mutants};
  std::vector<std::string> names;
  for (const ModelMode& mode : framework.model_modes) {
    const bool is_wanted = settings.modes.empty()
                               ? !mode.converts()
                               : std::ranges::count(settings.modes, mode.name) > 0;
    if (!names.empty() && is_wanted) hunt.modes.push_back(mode);
    names.emplace_back(mode.name);
  }
  for (const std::string& mode : settings.modes) {
    if (std::ranges::count(names, mode) == 0)
      throw UserError(fmt::format("--modes: {} has no mode '{}'. Choose among {}.", framework.name,
                                  printable(mode, 40), fmt::join(names, ", ")));
  }
  WorkerOptions worker = worker_options_from(settings);
  for (const ModelMode& mode : hunt.modes) {
    if (!mode.converts()) continue;
    if (hunt.plain.device != "cpu")
      throw UserError(
          fmt::format("--modes {} runs only on the CPU. Leave out --device.", mode.name));
    compiler_named(mode.name, framework)->prepare(worker);
  }
  worker.follows_lines = !settings.coverage_file.empty();
  if (worker.follows_lines || (!settings.mutants && settings.policy != "random"))
    worker.covering = Covering::kOncePerWorker;
  return {settings.subjects,
          settings.size,
          worker,
          hunt,
          jobs_from(settings),
          settings.mutants ? std::nullopt
                           : std::optional(parse_duration(settings.time.value_or("60s")))};
}

ordered_json to_json(const Diversity& diversity) {
  return {{"lic", diversity.inputs}, {"lpc", diversity.parameters}, {"lsc", diversity.sequences}};
}

ModelTally total_of(const std::vector<ModelTally>& tallies) {
  ModelTally total;
  for (const ModelTally& tally : tallies) {
    total.mutants += tally.mutants;
    total.map.add(tally.map);
    for (const auto& [mode, count] : tally.runs) total.runs[mode] += count;
  }
  return total;
}

std::string why_untested(const ModelTally& tally) {
  if (tally.mutants > 0) return "";
  return tally.problem.empty() ? "no mutant ran; give the run more --time" : tally.problem;
}

// Each mode that was asked for, and the CPU beside a device, must have been compared.
void add_gaps_of(const ModelTally& tally, const models::ModelFuzzOptions& options,
                 std::vector<Gap>& gaps) {
  if (tally.mutants == 0) return gaps.push_back({tally.name, "mutant", why_untested(tally)});
  for (const Setting& setting : options.other_settings()) {
    if (tally.canaries.contains(setting.name()) || tally.failed_settings.contains(setting.name()))
      continue;
    const bool is_asked = options.were_modes_chosen || setting.device != options.plain.device;
    gaps.push_back({tally.name, setting.name(),
                    fmt::format("no run in {} mode on {} was compared; give the run more --time, "
                                "or choose other --modes",
                                setting.mode.name, setting.device),
                    is_asked ? kAlways : ""});
  }
  for (const auto& [setting, canaries] : tally.canaries) {
    if (canaries.have_survived())
      gaps.push_back({tally.name, "canary of " + setting,
                      "the judge caught none of the outputs that were spoilt on purpose; check "
                      "that the model's outputs are finite"});
  }
}

ordered_json to_json(const models::ModelCampaignResult& result, const ModelTally& total) {
  const CoverageCount code = CoverageMap().add(result.reached);
  ordered_json document = {{"mutants", total.mutants},
                           {"coverage", to_json(total.map.diversity())},
                           {"operator_types", total.map.operator_types()},
                           {"runs", total.runs},
                           {"code_coverage", coverage_to_json(code)},
                           {"models", ordered_json::array()}};
  for (const ModelTally& tally : result.models) {
    Canaries canaries;
    for (const auto& [setting, some] : tally.canaries) canaries.add(some);
    document["models"].push_back({{"name", tally.name},
                                  {"canaries", canaries_to_json(canaries)},
                                  {"nodes", tally.nodes},
                                  {"mutants", tally.mutants},
                                  {"runs", tally.runs},
                                  {"seconds", tally.seconds},
                                  {"building_seconds", tally.building_seconds},
                                  {"seed_coverage", to_json(tally.of_seed)},
                                  {"coverage", to_json(tally.map.diversity())},
                                  {"problem", tally.problem},
                                  {"untested", why_untested(tally)},
                                  {"inconclusive", tally.inconclusive}});
  }
  return document;
}

void print_summary(const std::vector<ModelTally>& tallies, const ModelTally& total, size_t findings,
                   double seconds) {
  fmt::print("{:20}  {:>6}  {:>7}  {:>5}  {:>5}  {:>5}\n", "model", "nodes", "mutants", "LIC",
             "LPC", "LSC");
  for (const ModelTally& tally : tallies) {
    const auto [inputs, parameters, sequences] = tally.map.diversity();
    fmt::print("{:20}  {:>6}  {:>7}  {:.3f}  {:.3f}  {:.3f}{}\n", tally.name, tally.nodes,
               tally.mutants, inputs, parameters, sequences,
               tally.mutants > 0 ? "" : "  untested: " + why_untested(tally));
  }
  std::vector<std::string> runs;
  runs.reserve(total.runs.size());
  for (const auto& [mode, count] : total.runs)
    runs.push_back(fmt::format("{} {}", mode, with_commas(count)));
  fmt::print("\n{} from {} with {} in {:.0f} s.\nRuns: {}.\n\n", counted(findings, "finding"),
             counted(total.mutants, "mutant"), counted(total.map.operator_types(), "operator type"),
             seconds, fmt::join(runs, ", "));
}

ExitStatus mutate_models(const Settings& settings) {
  const Stopwatch clock;
  models::ModelCampaignOptions options = options_from(settings);
  if (!settings.coverage_file.empty()) write_coverage(settings.coverage_file, {});
  const Baseline baseline = baseline_from(settings);
  Workspace workspace(settings.workspace);
  begin_run(settings, workspace);
  if (options.seconds) options.hunt.seed += workspace.total_calls();
  Tally tally;
  EventStream events;
  events.subscribe([&](const Event& event) {
    tally.add(event);
    const auto* started = std::get_if<ApiStarted>(&event);
    if (const std::string line = started != nullptr ? "mutating " + started->api : line_for(event);
        !line.empty())
      fmt::print(stderr, "{}\n", line);
  });
  const models::ModelCampaignResult result = models::run_model_campaign(options, workspace, events);
  if (!settings.coverage_file.empty()) write_coverage(settings.coverage_file, result.reached);

  const ModelTally total = total_of(result.models);
  Results results = results_of(tally, {});
  std::vector<ApiTotal> totals;
  for (const ModelTally& each : result.models) {
    const auto mutants = static_cast<int64_t>(each.mutants);
    totals.push_back({each.name, mutants, mutants, each.seconds, "", why_untested(each),
                      each.verdicts, each.inconclusive});
    add_gaps_of(each, options.hunt, results.gaps);
  }
  workspace.replace_gaps(
      [&](const std::string& target) {
        return std::ranges::count(result.models, target, &ModelTally::name) > 0;
      },
      results.gaps);
  weigh(results, baseline, settings);
  workspace.add_progress(totals, clock.seconds(), std::ssize(result.reached));
  if (total.mutants == 0 && status_of(results) == ExitStatus::kCannotTell &&
      results.pending.empty()) {
    if (Deadline::interrupted()) throw Interrupted();
    const std::string& problem = result.models.front().problem;
    throw UserError(
        "no mutant could be run. " +
        (problem.empty() ? "Give it more --time." : result.models.front().name + ": " + problem));
  }
  if (settings.json) {
    ordered_json document = to_json(result, total);
    add_results(document, results, workspace);
    document["interrupted"] = Deadline::interrupted();
    print_json(document);
  } else {
    print_summary(result.models, total, results.findings.size(), clock.seconds());
    print_findings(results.findings, workspace);
  }
  return conclude(results);
}

}  // namespace

ExitStatus models_command(const Settings& settings) {
  if (settings.is_as_is) return as_is_command(settings);
  if (!settings.framework.empty()) return mutate_models(settings);
  Settings chosen = settings;
  chosen.framework = framework_names().front();
  try {
    return mutate_models(chosen);
  } catch (const models::ForeignOperators& refusal) {
    chosen.framework = refusal.framework->name;
    fmt::print(stderr, "Only {} has all the operators, so the models run there.\n",
               chosen.framework);
    return mutate_models(chosen);
  }
}

}  // namespace tensorhound
