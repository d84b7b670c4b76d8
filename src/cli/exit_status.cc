#include "cli/exit_status.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output.h"
#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

void warn_of_old_lines(const std::vector<Finding>& findings, const Baseline& baseline) {
  const auto hidden = baseline.hidden_among(findings);
  for (const auto& [line, held] : hidden) {
    fmt::print(stderr, "warning: {}:{} is a fingerprint of version 1, and is hiding:\n",
               baseline.path().string(), line);
    for (const Finding& finding : held)
      fmt::print(stderr, "  {} {}: {}\n", finding.id, finding.api, printable(finding.title, 100));
  }
  if (hidden.empty()) return;
  fmt::print(stderr,
             "Such a line can hide other bugs than its own. Narrow them all with `tensorhound "
             "findings --upgrade-baseline {}`.\n",
             baseline.path().string());
}

}  // namespace

Results results_of(const Tally& tally, std::vector<Gap> gaps) {
  return {tally.findings(FindingState::kConfirmed), tally.findings(FindingState::kPending),
          std::move(gaps)};
}

Results results_of(const std::vector<Finding>& findings, const Workspace& workspace) {
  Results results{.gaps = workspace.gaps()};
  for (const Finding& finding : findings) {
    if (finding.state == FindingState::kConfirmed) results.findings.push_back(finding);
    if (finding.state == FindingState::kPending) results.pending.push_back(finding);
  }
  rank_findings(results.findings);
  return results;
}

void weigh(Results& results, const Baseline& baseline, const Settings& settings) {
  apply_baseline(results, baseline, settings.is_strict, tier_to_fail_on(settings));
  warn_of_old_lines(results.findings, baseline);
}

nlohmann::ordered_json gaps_to_json(const std::vector<Gap>& gaps) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const Gap& gap : gaps) {
    list.push_back({{"target", gap.target},
                    {"missing", gap.missing},
                    {"cause", gap.cause},
                    {"counts", gap.counts},
                    {"known", gap.is_known},
                    {"fails", status_of(gap) != ExitStatus::kClean},
                    {"line", gap.line()}});
  }
  return list;
}

void add_results(nlohmann::ordered_json& document, const Results& results,
                 const Workspace& workspace) {
  document["findings"] = findings_to_json(results.findings, workspace);
  document["pending"] = findings_to_json(results.pending, workspace);
  document["gaps"] = gaps_to_json(results.gaps);
}

ExitStatus conclude(const Results& results) {
  const ExitStatus status = status_of(results);
  if (status != ExitStatus::kCannotTell) return status;
  if (Deadline::interrupted()) throw Interrupted();
  throw UserError(why_no_pass(results));
}

}  // namespace tensorhound
