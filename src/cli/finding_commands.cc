#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/output.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/identity.h"

namespace tensorhound {
namespace {

using nlohmann::ordered_json;

bool is_open(const Finding& finding) {
  return finding.state == FindingState::kConfirmed || finding.state == FindingState::kPending;
}

struct Replay {
  std::string result;
  std::string detail;
};

Replay replay(const Finding& finding, Worker& worker) {
  const Outcome outcome = run_reproducer(finding, worker, {});
  if (Deadline::interrupted()) throw Interrupted();
  if (outcome.status == Status::kReturned) return {"fixed", last_line(outcome.message)};
  if (shows_symptom(outcome, finding.symptom)) return {"fails", finding.symptom};
  if (outcome.status == Status::kNotRun) return {"fails differently", "the script did not end"};
  // The script catches whatever the call raises, so any other exception came before the call.
  if (outcome.status == Status::kExited && contains(outcome.message, "Traceback")) {
    throw UserError(fmt::format(
        "{} cannot run the script of {} ({}). It was found in {}; choose an interpreter that holds "
        "it with --python.",
        worker.options().python.string(), finding.id, last_line(outcome.message), finding.library));
  }
  return {"fails differently", describe_death(outcome)};
}

}  // namespace

std::vector<Finding> findings_named(std::vector<Finding> stored,
                                    const std::vector<std::string>& ids) {
  if (ids.empty()) {
    std::erase_if(stored, std::not_fn(is_open));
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

ExitStatus judge_findings(std::vector<Finding>& findings, const Baseline& baseline) {
  for (Finding& finding : findings) finding.is_known = baseline.holds(finding);
  return std::ranges::any_of(findings,
                             [](const Finding& finding) {
                               return finding.state == FindingState::kConfirmed &&
                                      !finding.is_known;
                             })
             ? ExitStatus::kFindings
             : ExitStatus::kClean;
}

ExitStatus findings_command(const Settings& settings) {
  if (!Workspace::exists(settings.workspace)) {
    fmt::print(stderr, "There is no workspace at {} yet; `tensorhound fuzz` makes one.\n",
               settings.workspace);
    if (settings.json) print_json({{"findings", ordered_json::array()}});
    return ExitStatus::kClean;
  }
  const Workspace workspace = existing_workspace(settings);
  std::vector<Finding> findings = workspace.findings();
  if (!settings.all) findings = findings_named(std::move(findings), {});
  rank_findings(findings);
  if (!settings.baseline_to_write.empty()) {
    const size_t added =
        Baseline::add_to_file(settings.baseline_to_write, findings_named(findings, {}));
    fmt::print(stderr, "Added {} to {}.\n", counted(added, "finding"), settings.baseline_to_write);
  }
  const ExitStatus status = judge_findings(findings, settings.baseline_to_write.empty()
                                                         ? baseline_from(settings)
                                                         : Baseline(settings.baseline_to_write));
  if (settings.json) {
    print_json({{"findings", findings_to_json(findings, workspace)}});
  } else if (findings.empty()) {
    fmt::print("No findings.\n");
  } else {
    print_findings(findings, workspace);
  }
  return status;
}

ExitStatus replay_command(const Settings& settings) {
  const Workspace workspace = existing_workspace(settings);
  std::vector<Finding> findings = findings_named(workspace.findings(), settings.subjects);
  judge_findings(findings, baseline_from(settings));
  Worker worker(worker_options_from(settings));
  ordered_json results = findings_to_json(findings, workspace);
  bool any_fails = false;
  for (size_t index = 0; index < findings.size(); ++index) {
    const auto [result, detail] = replay(findings[index], worker);
    any_fails = any_fails || (result != "fixed" && !findings[index].is_known);
    results[index]["result"] = result;
    results[index]["detail"] = detail;
    if (!settings.json) {
      fmt::print("{}  {}  {}{}\n", findings[index].id, findings[index].api, result,
                 detail.empty() ? "" : ": " + detail);
    }
  }
  if (settings.json) print_json({{"findings", results}});
  if (!settings.json && findings.empty()) fmt::print("No findings.\n");
  return any_fails ? ExitStatus::kFindings : ExitStatus::kClean;
}

}  // namespace tensorhound
