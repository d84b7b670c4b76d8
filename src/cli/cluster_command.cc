// `fuzz`, `learn`, `programs` and `models` with --ray.
#include <fmt/format.h>
#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "campaign/calls/gaps.h"
#include "campaign/cluster/cluster_run.h"
#include "cli/commands.h"
#include "cli/exit_status.h"
#include "cli/other_installs.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "exec/introspection.h"
#include "exec/outcome_kind.h"
#include "gen/models/seeds.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/replay.h"

namespace tensorhound {
namespace {

using nlohmann::json;
using nlohmann::ordered_json;

constexpr const char* kClusterRun = "the cluster";

// They make a task refuse a node whose code is not this machine's.
void add_expected_code(const std::vector<std::string>& apis, Executor& worker,
                       std::vector<std::string>& arguments) {
  std::set<std::string> modules;
  std::map<std::string, std::string> versions;
  for (const std::string& api : apis) {
    const std::string module = api.substr(0, api.rfind('.'));
    if (modules.contains(module)) continue;
    try {
      versions.merge(versions_of(describe(worker, api)));
      modules.insert(module);
    } catch (const Untestable&) {
      continue;  // its task will say why
    }
  }
  for (const auto& [name, version] : versions)
    arguments.push_back(fmt::format("--expected-code={}={}", name, version));
}

// Ray's name for what a task needs one of; empty where it needs only a core.
std::string accelerator_for(const std::string& device) {
  std::string resource;
  if (mentions_any(device, {"cuda", "gpu", "xpu", "rocm", "tensorrt", "migraphx"}))
    resource = "GPU";
  if (mentions_any(device, {"npu", "ascend", "cann"})) resource = "NPU";
  if (mentions_any(device, {"hpu"})) resource = "HPU";
  if (mentions_any(device, {"tpu"})) resource = "TPU";
  if (mentions_any(device, {"mlu"})) resource = "MLU";
  if (!resource.empty() && contains(device, ":") && is_digit(device.back()) &&
      !device.ends_with(":0")) {
    throw UserError(fmt::format(
        "--ray gives each task a device of its own, which is number 0 there. Write {} for {}.",
        printable(device.substr(0, device.rfind(':')), 60), printable(device, 60)));
  }
  return resource;
}

std::vector<std::string> subjects_of(const std::string& command, const Settings& settings,
                                     ordered_json& skipped, std::vector<std::string>& arguments) {
  if (command == "models")
    return settings.subjects.empty() ? models::seed_names() : settings.subjects;
  const CampaignOptions options = campaign_options_from(settings);
  if (command == "programs") {
    std::vector<std::string> patterns(options.targets.size());
    std::ranges::transform(options.targets, patterns.begin(), &Target::pattern);
    return patterns;
  }
  EventStream events;
  events.subscribe([&](const Event& event) {
    if (const auto* left_out = std::get_if<ApiSkipped>(&event))
      skipped.push_back({{"name", left_out->api},
                         {"reason", left_out->reason},
                         {"excluded", left_out->is_excluded}});
  });
  const std::unique_ptr<Executor> worker = make_worker(options.worker);
  std::vector<std::string> apis =
      expand_targets(options.targets, *worker, events, options.exclusions);
  add_expected_code(apis, *worker, arguments);
  return apis;
}

// Counters add up. Whatever else an entry has is the first task's.
void add_entries(const json& entries, ordered_json& list) {
  for (const json& entry : entries) {
    const auto same = std::ranges::find_if(list, [&](const ordered_json& other) {
      return other.value("name", "") == entry.value("name", "");
    });
    if (same == list.end()) {
      list.push_back(ordered_json(entry));
      continue;
    }
    for (const char* counter : {"calls", "valid_calls", "mutants", "compiled"}) {
      if (entry.contains(counter))
        (*same)[counter] = same->value(counter, uint64_t{0}) + entry[counter].get<uint64_t>();
    }
    for (const char* counters : {"comparisons", "inconclusive", "references", "canaries"}) {
      for (const auto& [key, count] : entry.value(counters, json::object()).get<CountsByName>())
        (*same)[counters][key] = (*same)[counters].value(key, uint64_t{0}) + count;
    }
    // Each task counts the cells of those that came before it.
    if (entry.contains("sweep") &&
        entry["sweep"].value("covered", 0) > (*same)["sweep"].value("covered", 0))
      (*same)["sweep"] = ordered_json(entry["sweep"]);
    if (entry.value("untested", "?").empty()) (*same)["untested"] = "";
    for (const char* seconds : {"seconds", "judged_seconds"}) {
      if (entry.contains(seconds))
        (*same)[seconds] = same->value(seconds, 0.0) + entry[seconds].get<double>();
    }
  }
}

// Tasks may have reached the same things, so the best one's coverage is all that is sure.
void add_document(const json& part, ordered_json& whole) {
  for (const char* list : {"apis", "models", "skipped"}) {
    if (part.contains(list)) add_entries(part[list], whole[list]);
  }
  for (const char* counter : {"mutants", "programs", "with_python_features", "compiled", "verdicts",
                              "repeats", "unexamined"}) {
    if (part.contains(counter))
      whole[counter] = whole.value(counter, uint64_t{0}) + part[counter].get<uint64_t>();
  }
  for (const auto& [reason, count] :
       part.value("inconclusive", json::object()).get<CountsByName>()) {
    ordered_json& sum = whole["inconclusive"][reason];
    sum = count + (sum.is_null() ? 0 : sum.get<uint64_t>());
  }
  if (part.contains("compiler")) whole["compiler"] = part["compiler"].get<std::string>();
  for (const auto& [measure, value] : part.at("coverage").items()) {
    if (ordered_json& best = whole["coverage"][measure];
        best.is_null() || best.get<double>() < value.get<double>())
      best = ordered_json(value);
  }
}

// Those that a task has listed, and that are in this state after the merge.
std::vector<Finding> findings_among(const std::vector<json>& documents, const Workspace& workspace,
                                    FindingState state) {
  std::map<std::string, bool> was_checked;
  for (const json& document : documents) {
    for (const char* list : {"findings", "pending"}) {
      for (const json& finding : document.value(list, json::array()))
        was_checked[finding.at("fingerprint")] |= !finding.value("unchecked", false);
    }
  }
  std::vector<Finding> findings = workspace.findings();
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.state != state || !was_checked.contains(finding.fingerprint);
  });
  for (Finding& finding : findings) finding.is_unchecked = !was_checked[finding.fingerprint];
  rank_findings(findings);
  return findings;
}

// A gap is the run's if each task that had its target left it. A task is given its APIs by name,
// and its share alone may well lack an oracle.
std::vector<Gap> gaps_of_all(const ClusterResult& result, const ordered_json& skipped,
                             const std::vector<Target>& targets, bool divides_subjects,
                             const std::vector<ApiTotal>& totals) {
  const auto has = [](const json& document, const char* list, const char* key,
                      const std::string& value) {
    return std::ranges::any_of(document.value(list, json::array()),
                               [&](const json& entry) { return entry.value(key, "") == value; });
  };
  std::map<std::string, Gap> by_line;
  for (const json& document : result.documents) {
    for (const json& entry : document.value("gaps", json::array())) {
      Gap gap{entry.at("target"), entry.at("missing"), entry.at("cause"), entry.at("counts")};
      const bool is_of_all = !divides_subjects || gap.target == kWholeFuzzRun;
      const auto has_filled_it = [&](const json& other) {
        return !has(other, "gaps", "line", gap.line()) &&
               (is_of_all || has(other, "apis", "name", gap.target) ||
                has(other, "models", "name", gap.target));
      };
      if (gap.counts == kBecauseNamed && divides_subjects && !is_named(gap.target, targets))
        gap.counts.clear();
      if (std::ranges::none_of(result.documents, has_filled_it)) by_line.emplace(gap.line(), gap);
    }
  }
  std::vector<Gap> gaps;
  gaps.reserve(by_line.size());
  for (auto& [line, gap] : by_line) gaps.push_back(std::move(gap));
  for (const ordered_json& entry : skipped) {
    if (entry.value("excluded", false)) continue;
    const std::string api = entry.value("name", "");
    const auto total = std::ranges::find(totals, api, &ApiTotal::api);
    const bool has_worked = total != totals.end() && total->valid_calls > 0;
    gaps.push_back(
        {api, "call", entry.value("reason", ""), has_worked ? kBecauseWorkedBefore : ""});
  }
  if (!result.failures.empty())
    gaps.push_back({kClusterRun, "task",
                    "a task failed, so its targets are untested: " + result.failures.front()});
  return gaps;
}

// Gives those that are still open. Only this machine's library decides.
std::vector<Finding> check_fixes(const ClusterResult& result, Workspace& workspace,
                                 const Settings& settings) {
  std::vector<Finding> open;
  if (result.called_fixed.empty()) return open;
  const std::unique_ptr<Executor> worker = replaying_worker(settings);
  for (auto [fingerprint, finding] : result.called_fixed) {
    const Replay shown = replay(finding, workspace, *worker, {});
    if (shown.result == Replay::Answer::kFixed) {
      finding.state = FindingState::kFixed;
      workspace.save(finding);
      continue;
    }
    fmt::print(stderr,
               "warning: a node calls {} fixed, but its script here says \"{}\", so it still "
               "counts. Check that all machines have the same release of the library\n",
               finding.id, shown.name());
    finding.is_unchecked = shown.result == Replay::Answer::kCannotTell;
    open.push_back(finding);
  }
  return open;
}

ClusterJob job_for(const std::string& command, const Settings& settings, ordered_json& skipped) {
  std::vector<std::string> arguments = {command};
  std::vector<std::string> subjects = subjects_of(command, settings, skipped, arguments);
  ClusterJob job{std::move(arguments),
                 std::move(subjects),
                 std::nullopt,
                 settings.calls,
                 command != "learn",
                 settings.seed,
                 command != "programs",
                 model_from(settings).value_or(ChatServerOptions()).key,
                 settings.python.empty() ? find_interpreter("").string() : ""};
  if (job.subjects.empty() && job.divides_subjects)
    throw UserError("nothing could be tested. Check the targets and the exclusions.");
  if (!job.divides_subjects) {
    for (const std::string& exclusion : settings.exclusions)
      job.arguments.push_back("--exclude=" + exclusion);
  }
  job.arguments.insert(job.arguments.end(), settings.forwarded.begin(), settings.forwarded.end());
  if (settings.time || (job.fills_time && !settings.calls && !settings.mutants))
    job.seconds =
        parse_duration(settings.time.value_or(job.divides_subjects ? "60s" : kDefaultProgramsTime));
  return job;
}

std::vector<Finding> open_findings(const ClusterResult& result, Workspace& workspace,
                                   const Settings& settings) {
  const std::vector<Finding> unfixed = check_fixes(result, workspace, settings);
  std::vector<Finding> open = findings_among(result.documents, workspace, FindingState::kConfirmed);
  for (const Finding& finding : unfixed) {
    if (std::ranges::count(open, finding.id, &Finding::id) == 0) open.push_back(finding);
  }
  return open;
}

}  // namespace

ExitStatus cluster_command(const std::string& command, const Settings& settings) {
  if (!settings.trace.empty() || !settings.coverage_file.empty())
    throw UserError("--ray cannot bring back --trace or --coverage files. Leave those out.");
  const Baseline baseline = baseline_from(settings);
  ordered_json document = {{command == "models" ? "models" : "apis", ordered_json::array()},
                           {"skipped", ordered_json::array()}};
  ClusterJob job = job_for(command, settings, document["skipped"]);

  Workspace workspace(settings.workspace);
  if (command != "learn") begin_run(settings, workspace);
  if (job.seconds) job.seed += workspace.total_calls();
  RayDriver driver(
      find_interpreter(""), settings.ray,
      accelerator_for(settings.inputs_on.empty() ? settings.device : settings.inputs_on));
  fmt::print(stderr, "the cluster has {}\n", counted(driver.cores(), "core"));
  const ClusterResult result = run_on_cluster(job, driver, workspace);
  if (result.documents.empty())
    throw UserError("no task ran to its end. " +
                    (result.failures.empty() ? "Give it more --time." : result.failures.front()));
  for (const std::string& failure : result.failures)
    fmt::print(stderr, "warning: a task failed: {}\n", failure);

  const std::vector<Target> targets =
      command == "models" ? std::vector<Target>() : campaign_options_from(settings).targets;
  Results results{.gaps = gaps_of_all(result, document["skipped"], targets, job.divides_subjects,
                                      workspace.totals())};
  for (const json& part : result.documents) add_document(part, document);
  results.findings = open_findings(result, workspace, settings);
  results.pending = findings_among(result.documents, workspace, FindingState::kPending);
  const auto is_of_the_run = [&](const std::string& target) {
    if (command == "programs")
      return target.ends_with("programs under " + document.value("compiler", "")) ||
             target == kClusterRun;
    return target == kClusterRun || (command == "fuzz" && target == kWholeFuzzRun) ||
           any_names(targets, target) ||
           std::ranges::any_of(
               document.value("models", ordered_json::array()),
               [&](const ordered_json& model) { return model.value("name", "") == target; });
  };
  if (command != "learn") workspace.replace_gaps(is_of_the_run, results.gaps);
  weigh(results, baseline, settings);
  if (settings.json) {
    if (command == "fuzz") add_totals(document["apis"], workspace);
    add_results(document, results, workspace);
    document["cluster"] = {{"cores", result.most_cores},
                           {"tasks", result.documents.size()},
                           {"failures", result.failures},
                           {"merge_seconds", result.merge_seconds}};
    document["interrupted"] = Deadline::interrupted();
    print_json(document);
  } else {
    fmt::print(
        "{} from {} over {}; merging took {:.2f} s.\n", counted(results.findings.size(), "finding"),
        counted(result.documents.size(), "task"),
        job.divides_subjects ? counted(job.subjects.size(), command == "models" ? "model" : "API")
                             : counted(document.value("programs", uint64_t{0}), "program"),
        result.merge_seconds);
    print_gaps(results.gaps);
    print_findings(results.findings, workspace);
  }
  return command == "learn" ? ExitStatus::kClean : conclude(results);
}

}  // namespace tensorhound
