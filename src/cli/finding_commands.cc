#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/exit_status.h"
#include "cli/other_installs.h"
#include "cli/output.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/replay.h"

namespace tensorhound {
namespace {

using nlohmann::ordered_json;

void mark_fixed(const Settings& settings) {
  Workspace workspace = existing_workspace(settings, Workspace::Purpose::kWriting);
  std::vector<Finding> named = findings_named(workspace.findings(), settings.fixed_ids);
  begin_run(settings, workspace);
  for (Finding& finding : named) {
    finding.state = FindingState::kFixed;
    workspace.save(finding);
    fmt::print(stderr, "{} now counts as fixed.\n", finding.id);
  }
}

void upgrade_baseline(const std::string& path, const Workspace& workspace) {
  const auto [replaced, kept] = Baseline::upgrade_file(path, workspace.findings());
  fmt::print(stderr, "Upgraded {} of {}.\n", counted(replaced, "line"), path);
  if (kept.empty()) return;
  fmt::print(stderr,
             "This workspace lacks the findings of {} ({}), which stay at version 1. Fuzz their "
             "APIs and upgrade again, or delete them if they are fixed.\n",
             counted(kept.size(), "line"), fmt::join(kept, ", "));
}

}  // namespace

std::vector<Finding> findings_named(std::vector<Finding> stored,
                                    const std::vector<std::string>& ids) {
  if (ids.empty()) {
    std::erase_if(stored, std::not_fn(&Finding::is_open));
    return stored;
  }
  std::vector<Finding> chosen;
  for (const std::string& id : ids) {
    const auto matches = [&](const Finding& finding) {
      return finding.id.starts_with(lowercase(id));
    };
    const auto count = std::ranges::count_if(stored, matches);
    if (count != 1) {
      throw UserError(fmt::format(
          "{} finding has an id that starts with '{}'. `tensorhound findings` lists them.",
          count == 0 ? "no" : "more than one", printable(id, 40)));
    }
    chosen.push_back(*std::ranges::find_if(stored, matches));
  }
  return chosen;
}

ExitStatus findings_command(const Settings& settings) {
  if (!settings.fixed_ids.empty()) mark_fixed(settings);
  if (!settings.baseline_to_upgrade.empty())
    upgrade_baseline(settings.baseline_to_upgrade, existing_workspace(settings));
  if (!Workspace::exists(settings.workspace)) {
    fmt::print(stderr, "There is no workspace at {} yet; `tensorhound fuzz` makes one.\n",
               settings.workspace);
    if (settings.json)
      print_json({{"findings", ordered_json::array()}, {"gaps", ordered_json::array()}});
    return ExitStatus::kClean;
  }
  const Workspace workspace = existing_workspace(settings);
  std::vector<Finding> findings = workspace.findings_after_last_run();
  if (!settings.all) findings = findings_named(std::move(findings), {});
  rank_findings(findings);
  Results results = results_of(findings, workspace);
  if (!settings.baseline_to_write.empty()) {
    std::vector<Gap> gaps = results.gaps;
    std::erase_if(gaps, [&](const Gap& gap) { return gap.counts.empty() && !settings.is_strict; });
    const std::string& path = settings.baseline_to_write;
    const size_t added = Baseline::add_to_file(path, findings_named(findings, {}), {});
    const size_t accepted = Baseline::add_to_file(path, {}, gaps);
    fmt::print(stderr, "Added {}{} to {}.\n", counted(added, "finding"),
               accepted > 0 ? " and " + counted(accepted, "gap") : "", path);
  }
  const std::string& written = settings.baseline_to_write.empty() ? settings.baseline_to_upgrade
                                                                  : settings.baseline_to_write;
  const Baseline baseline = written.empty() ? baseline_from(settings) : Baseline(written);
  weigh(results, baseline, settings);
  for (Finding& finding : findings) {
    finding.is_known = finding.is_in_base || baseline.holds(finding);
    finding.is_tolerated = std::ranges::any_of(results.findings, [&](const Finding& weighed) {
      return weighed.id == finding.id && weighed.is_tolerated;
    });
  }
  if (settings.json) {
    print_json({{"findings", findings_to_json(findings, workspace)},
                {"gaps", gaps_to_json(results.gaps)}});
  } else if (findings.empty()) {
    fmt::print("No findings.\n");
  } else {
    print_findings(findings, workspace, Listing::kInFull);
  }
  return conclude(results);
}

ExitStatus replay_command(const Settings& settings) {
  const Workspace workspace = existing_workspace(settings);
  std::vector<Finding> findings = findings_named(workspace.findings(), settings.subjects);
  Results open{.findings = std::move(findings)};
  weigh(open, baseline_from(settings), settings);
  findings = std::exchange(open.findings, {});
  const std::unique_ptr<Executor> worker = replaying_worker(settings);
  auto elsewhere = try_on_other_installs(findings, settings, workspace);
  ordered_json results = findings_to_json(findings, workspace);
  for (size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    const Replay shown = replay(finding, workspace, *worker, {});
    if (Deadline::interrupted()) throw Interrupted();
    if (shown.result == Replay::Answer::kCannotTell) {
      open.gaps.push_back(
          {finding.api, "check of " + finding.id,
           fmt::format("{} cannot run the script of {} to a verdict ({}). It was found in {}. Run "
                       "this in the checkout, and choose an interpreter that holds the library "
                       "with --python",
                       worker->options().python.string(), finding.id, shown.detail,
                       finding.library)});
    } else if (shown.result != Replay::Answer::kFixed) {
      open.findings.push_back(finding);
      open.findings.back().state = FindingState::kConfirmed;
    }
    results[index]["result"] = shown.name();
    results[index]["detail"] = shown.detail;
    if (!settings.json) {
      fmt::print("{}  {}  {}{}\n", finding.id, finding.api, shown.name(),
                 shown.detail.empty() ? "" : ": " + shown.detail);
    }
    for (const OtherInstall& other : elsewhere[finding.id]) {
      results[index]["also"].emplace_back(nlohmann::json(other));
      if (!settings.json) fmt::print("          {}\n", other.in_words());
    }
  }
  if (settings.json) print_json({{"findings", results}});
  if (!settings.json && findings.empty()) fmt::print("No findings.\n");
  if (status_of(open) == ExitStatus::kCannotTell) throw UserError(open.gaps.front().cause + ".");
  return status_of(open);
}

}  // namespace tensorhound
