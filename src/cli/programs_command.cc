// `tensorhound programs`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "campaign/calls/gaps.h"
#include "campaign/programs/campaign.h"
#include "cli/commands.h"
#include "cli/exit_status.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/trace_file.h"
#include "ir/call_json.h"
#include "ir/program_text.h"
#include "ir/python_text.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::ordered_json;

// More than for single calls, since tiles need two long axes.
constexpr double kUsualElementsInPrograms = 16384;
constexpr const char* kNeverCompiled = "no program with it was compiled";

ProgramCampaignOptions program_options_from(Settings settings) {
  if (!settings.time && !settings.calls) settings.time = kDefaultProgramsTime;
  ProgramCampaignOptions options{campaign_options_from(settings), settings.compiler,
                                 settings.length, settings.python_features};
  if (!settings.max_elements) options.common.subject.max_elements = kUsualElementsInPrograms;
  // Nothing steers by it there, and it slows the compiler's Python down.
  const bool needs_coverage = !settings.python_features || !settings.coverage_file.empty();
  if (!settings.no_coverage && needs_coverage)
    options.common.worker.covering = Covering::kOncePerWorker;
  options.common.worker.follows_lines = !settings.coverage_file.empty();
  return options;
}

ordered_json judged_to_json(const ProgramJudged& judged) {
  const auto* open = std::get_if<Inconclusive>(&judged.verdict);
  const bool has_raised = judged.got != nullptr && judged.got->status == Status::kRaised;
  ordered_json inputs = ordered_json::array();
  for (const Input& input : judged.test.program.inputs)
    inputs.push_back(value_to_json(Value::of_tensor(input.tensor)));
  return {{"program", python_functions(judged.test.program, {}, judged.library)},
          {"inputs", inputs},
          {"mode", to_python(judged.test.tested)},
          {"verdict", open != nullptr              ? open->reason
                      : is_failure(judged.verdict) ? "failure"
                                                   : "agree"},
          {"error", has_raised ? judged.got->error_type + ": " + judged.got->message : ""}};
}

// Every target, and every other API that was in a program.
CountsByName compiled_by_api(const Tally& tally, const ProgramCampaignResult& result) {
  CountsByName counts = tally.programs().compiled_by_api;
  for (const std::string& target : result.targets) counts.try_emplace(target, 0);
  return counts;
}

std::string name_of_run(const ProgramCampaignResult& result) {
  return "programs under " + result.compiler;
}

// What `fuzz` has left untested is another matter, so the targets of these say which compiler.
std::vector<Gap> gaps_in_programs(const Tally& tally, const ProgramCampaignResult& result,
                                  const std::vector<Target>& targets) {
  const std::string run = name_of_run(result);
  const ProgramCounts& counts = tally.programs();
  std::vector<Gap> gaps;
  const auto add = [&](const ApiSkipped& untested) {
    const bool was_named = is_named(untested.api, targets) && !untested.is_missing;
    gaps.push_back({untested.api + " in " + run, "program", untested.reason,
                    untested.is_own_code ? kBecauseOwnCode
                    : was_named          ? kBecauseNamed
                                         : ""});
  };
  const CountsByName compiled = compiled_by_api(tally, result);
  for (const std::string& target : result.targets) {
    if (compiled.at(target) > 0) continue;
    add({.api = target,
         .reason = std::string(kNeverCompiled) +
                   "; --trace FILE shows why, if the compiler refuses it; else give it more "
                   "--time, or --examples",
         .is_own_code = std::ranges::count(result.own_targets, target) > 0});
  }
  const bool has_no_target = !targets.empty() && gaps.size() == result.targets.size();
  for (const ApiSkipped& skipped : tally.skipped()) {
    if (!skipped.is_excluded) add(skipped);
  }
  if (has_no_target || counts.verdicts == 0) {
    for (Gap& gap : gaps) gap.counts = gap.counts.empty() ? kAlways : gap.counts;
    gaps.push_back({run, "comparison",
                    "nothing could be tested. --trace FILE shows why, if the compiler refuses the "
                    "programs; else give it more --time"});
  } else if (counts.canaries.have_survived()) {
    gaps.push_back({run, "canary",
                    "the judge caught none of the results that were spoilt on purpose; name other "
                    "targets, or give it more --time"});
  }
  return gaps;
}

ordered_json programs_to_json(const Tally& tally, const ProgramCampaignResult& result,
                              const CoverageCount& reached) {
  const ProgramCounts& counts = tally.programs();
  ordered_json document = {
      {"compiler", result.compiler},         {"programs", counts.programs},
      {"compiled", counts.compiled},         {"verdicts", counts.verdicts},
      {"inconclusive", counts.inconclusive}, {"repeats", counts.repeats},
      {"unexamined", counts.unexamined},     {"coverage", coverage_to_json(reached)},
      {"apis", ordered_json::array()},       {"skipped", tally_to_json(tally)["skipped"]}};
  document["with_python_features"] = counts.with_python;
  document["canaries"] = canaries_to_json(counts.canaries);
  for (const auto& [api, count] : compiled_by_api(tally, result)) {
    const bool is_untested = count == 0 && std::ranges::count(result.targets, api) > 0;
    const auto seen = counts.cells_by_api.find(api);
    const auto covered = std::ranges::count_if(result.cells, [&](const ProgramCell& cell) {
      return seen != counts.cells_by_api.end() && seen->second.contains(cell);
    });
    document["apis"].push_back({{"name", api},
                                {"compiled", count},
                                {"sweep", {{"cells", result.cells.size()}, {"covered", covered}}},
                                {"untested", is_untested ? kNeverCompiled : ""}});
  }
  return document;
}

void print_programs_summary(const Tally& tally, const std::string& compiler,
                            const std::vector<Gap>& gaps, size_t findings, double seconds) {
  const ProgramCounts& counts = tally.programs();
  print_gaps(gaps);
  const auto apis = std::ranges::count_if(counts.compiled_by_api,
                                          [](const auto& each) { return each.second > 0; });
  fmt::print("{} from {} in {:.0f} s. {} compiled {} of them, with {}, and gave {}.\n",
             counted(findings, "finding"), counted(counts.programs, "program"), seconds, compiler,
             with_commas(counts.compiled), counted(static_cast<uint64_t>(apis), "API"),
             counted(counts.verdicts, "verdict"));
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : counts.inconclusive)
    reasons.push_back(fmt::format("{} {}", reason, with_commas(count)));
  if (!reasons.empty()) fmt::print("Inconclusive: {}.\n", fmt::join(reasons, "; "));
  if (counts.repeats > 0)
    fmt::print("{} had the cause of a finding.\n", counted(counts.repeats, "more failure"));
  if (counts.unexamined > 0)
    fmt::print("The time ran out before {} could be examined.\n",
               counted(counts.unexamined, "failure"));
  if (const size_t pending = tally.findings(FindingState::kPending).size())
    fmt::print("{} could not be confirmed; the next run takes that up.\n",
               counted(pending, "failure"));
  if (findings > 0) fmt::print("\n");
}

}  // namespace

ExitStatus programs_command(const Settings& settings) {
  const Stopwatch clock;
  const ProgramCampaignOptions options = program_options_from(settings);
  const Baseline baseline = baseline_from(settings);
  if (!settings.coverage_file.empty()) write_coverage(settings.coverage_file, {});
  Workspace workspace(settings.workspace);
  begin_run(settings, workspace);
  Progress progress(options.common.seconds, Progress::Of::kPrograms);
  std::vector<Place> reached;
  EventStream events;
  std::optional<TraceFile> trace;
  if (!settings.trace.empty()) trace.emplace(settings.trace);
  events.subscribe([&](const Event& event) {
    progress.show(event);
    if (const auto* judged = std::get_if<ProgramJudged>(&event); judged != nullptr && trace) {
      trace->write(judged_to_json(*judged));
      trace->flush();
    }
    if (const auto* ended = std::get_if<RunEnded>(&event)) reached = ended->coverage.places();
  });
  const ProgramCampaignResult result = run_program_campaign(options, workspace, events);
  const Tally& tally = progress.finish();
  if (!settings.coverage_file.empty()) write_coverage(settings.coverage_file, reached);
  const ProgramCounts& counts = tally.programs();
  workspace.add_progress({{name_of_run(result), static_cast<int64_t>(counts.programs),
                           static_cast<int64_t>(counts.compiled), clock.seconds(), "",
                           counts.compiled > 0 ? "" : "no program was compiled",
                           static_cast<int64_t>(counts.verdicts), counts.inconclusive}},
                         clock.seconds(), std::ssize(reached));

  Results results = results_of(tally, gaps_in_programs(tally, result, options.common.targets));
  workspace.replace_gaps(
      [&, suffix = " in " + name_of_run(result)](const std::string& target) {
        return target == name_of_run(result) ||
               (target.ends_with(suffix) &&
                any_names(options.common.targets, target.substr(0, target.size() - suffix.size())));
      },
      results.gaps);
  if (settings.localizes) localize_findings(settings, results.findings, workspace);
  weigh(results, baseline, settings);
  if (settings.json) {
    ordered_json document = programs_to_json(tally, result, CoverageMap().add(reached));
    add_results(document, results, workspace);
    document["interrupted"] = Deadline::interrupted();
    print_json(document);
  } else {
    print_programs_summary(tally, result.compiler, results.gaps, results.findings.size(),
                           clock.seconds());
    print_findings(results.findings, workspace);
  }
  return conclude(results);
}

}  // namespace tensorhound
