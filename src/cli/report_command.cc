// `tensorhound report`.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "cli/commands.h"
#include "cli/exit_status.h"
#include "cli/other_installs.h"
#include "cli/output.h"
#include "report/report.h"
#include "report/report_folder.h"
#include "store/groups.h"
#include "support/text.h"

namespace tensorhound {

ExitStatus report_command(const Settings& settings) {
  const Workspace workspace = existing_workspace(settings);
  Report report{.timeline = workspace.timeline(),
                .reviews = workspace.reviews(),
                .history = RunHistory(workspace.runs())};
  const std::vector<Finding> stored = workspace.findings_after_last_run();
  for (const Finding& finding : stored) {
    report.all[finding.fingerprint] = finding;
    if (std::string sentence = workspace.bisection(finding.fingerprint); !sentence.empty())
      report.bisections[finding.fingerprint] = std::move(sentence);
  }
  Results results = results_of(stored, workspace);
  weigh(results, baseline_from(settings), settings);
  report.findings = results.findings;
  report.pending = results.pending;
  report.gaps = results.gaps;
  report.groups = Groups(stored).sorted(report.findings);
  report.elsewhere = try_on_other_installs(report.findings, settings, workspace);
  std::vector<std::string> known;
  for (const Finding& finding : report.findings) {
    if (finding.is_known) known.push_back(finding.fingerprint);
  }
  report.support = support_table(workspace, known);
  std::map<std::string, SweepSummary> sweeps = workspace.sweeps();
  for (const ApiTotal& total : workspace.totals())
    report.apis.push_back({total, workspace.latest_rules(total.api), sweeps[total.api]});

  const std::filesystem::path folder = settings.output.empty()
                                           ? workspace.folder() / "report"
                                           : std::filesystem::absolute(settings.output);
  std::map<std::string, std::string> files;
  const auto add = [&](const std::string& name, const std::string& text) {
    files[name] = text;
    return (folder / name).string();
  };
  nlohmann::ordered_json paths = {{"html", add("report.html", to_html(report))},
                                  {"junit", add("junit.xml", to_junit(report))},
                                  {"pytest", add("test_findings.py", to_pytest(report))},
                                  {"summary", add("summary.md", to_summary(report))},
                                  {"issues", nlohmann::ordered_json::array()}};
  if (!report.support.empty()) paths["support"] = add("support.csv", to_support_csv(report));
  for (const std::vector<Finding>& group : report.groups)
    paths["issues"].push_back(
        add(fmt::format("issues/{}.md", fmt::join(words_of(group.front().id), "")),
            to_issue_draft(group, report)));
  write_report_folder(folder, files);
  for (const auto& [id, others] : report.elsewhere) {
    for (const OtherInstall& other : others) paths["also"][id].emplace_back(nlohmann::json(other));
  }
  if (settings.json) {
    print_json(paths);
  } else {
    fmt::print(
        "Wrote {} to {}:\n  report.html       to read\n  summary.md        "
        "the last run in short\n  junit.xml         for CI\n  "
        "test_findings.py  regression tests\n  issues/           a draft for each cause; nothing "
        "has "
        "been filed\n",
        counted(report.findings.size(), "finding"), folder.string());
    if (!report.support.empty())
      fmt::print("  support.csv       operators by dtype, on the device or converter\n");
  }
  return conclude(results);
}

}  // namespace tensorhound
