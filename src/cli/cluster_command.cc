// `fuzz`, `learn`, `programs` and `models` with --ray.
#include <fmt/format.h>
#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "campaign/cluster/cluster_run.h"
#include "cli/commands.h"
#include "cli/exit_status.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "exec/introspection.h"
#include "exec/outcome_kind.h"
#include "gen/models/seeds.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

using nlohmann::json;
using nlohmann::ordered_json;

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
    for (const char* counters : {"comparisons", "inconclusive", "references"}) {
      for (const auto& [key, count] : entry.value(counters, json::object()).get<CountsByName>())
        (*same)[counters][key] = (*same)[counters].value(key, uint64_t{0}) + count;
    }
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
  for (const char* counter :
       {"mutants", "programs", "compiled", "verdicts", "repeats", "unexamined"}) {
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

Gaps gaps_in(const ordered_json& document, const std::vector<std::string>& failures) {
  Gaps gaps;
  std::set<std::string> started;
  for (const ordered_json& entry : document[document.contains("apis") ? "apis" : "models"]) {
    started.insert(entry.value("name", ""));
    if (const std::string cause = entry.value("untested", ""); !cause.empty())
      gaps.untested.push_back({entry.value("name", ""), cause});
  }
  gaps.tested = started.size() - gaps.untested.size();
  for (const ordered_json& entry : document["skipped"]) {
    if (!entry.value("excluded", false) && !started.contains(entry.value("name", "")))
      gaps.untested.push_back({entry.value("name", ""), entry.value("reason", "")});
  }
  for (const std::string& failure : failures)
    gaps.untested.push_back({"a task's targets", failure});
  return gaps;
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

}  // namespace

ExitStatus cluster_command(const std::string& command, const Settings& settings) {
  if (!settings.trace.empty() || !settings.coverage_file.empty())
    throw UserError("--ray cannot bring back --trace or --coverage files. Leave those out.");
  const Baseline baseline = baseline_from(settings);
  ordered_json document = {{command == "models" ? "models" : "apis", ordered_json::array()},
                           {"skipped", ordered_json::array()}};
  ClusterJob job = job_for(command, settings, document["skipped"]);

  Workspace workspace(settings.workspace);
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

  for (const json& part : result.documents) add_document(part, document);
  std::vector<Finding> findings =
      findings_among(result.documents, workspace, FindingState::kConfirmed);
  const std::vector<Finding> pending =
      findings_among(result.documents, workspace, FindingState::kPending);
  Gaps gaps = gaps_in(document, result.failures);
  gaps.pending = pending.size();
  const ExitStatus status = judge_findings(findings, baseline);
  if (settings.json) {
    if (command == "fuzz") add_totals(document["apis"], workspace);
    document["findings"] = findings_to_json(findings, workspace);
    document["pending"] = findings_to_json(pending, workspace);
    document["cluster"] = {{"cores", result.most_cores},
                           {"tasks", result.documents.size()},
                           {"failures", result.failures},
                           {"merge_seconds", result.merge_seconds}};
    document["interrupted"] = Deadline::interrupted();
    print_json(document);
  } else {
    fmt::print("{} from {} over {}; merging took {:.2f} s.\n", counted(findings.size(), "finding"),
               counted(result.documents.size(), "task"),
               job.divides_subjects
                   ? counted(job.subjects.size(), command == "models" ? "model" : "API")
                   : counted(document.value("programs", uint64_t{0}), "program"),
               result.merge_seconds);
    for (const auto& [name, cause] : gaps.untested)
      fmt::print("Left untested, {}: {}\n", name, cause);
    print_findings(findings, workspace);
  }
  if (command != "learn") refuse_gaps(gaps, findings, settings);
  return status;
}

}  // namespace tensorhound
