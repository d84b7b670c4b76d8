#include "cli/exit_status.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kMostListedCauses = 20;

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

std::string causes_of(const std::vector<Gaps::Untested>& untested) {
  std::string text;
  for (size_t index = 0; index < std::min(untested.size(), kMostListedCauses); ++index)
    text += fmt::format("{}{}: {}", untested.size() > 1 ? "\n  " : " ", untested[index].name,
                        untested[index].cause);
  if (untested.size() > kMostListedCauses)
    text += fmt::format("\n  and {} more", untested.size() - kMostListedCauses);
  return text;
}

}  // namespace

ExitStatus judge_findings(std::vector<Finding>& findings, const Baseline& baseline) {
  for (Finding& finding : findings) finding.is_known = baseline.holds(finding);
  warn_of_old_lines(findings, baseline);
  const bool has_news = std::ranges::any_of(findings, [](const Finding& finding) {
    return finding.state == FindingState::kConfirmed && !finding.is_known;
  });
  return has_news ? ExitStatus::kFindings : ExitStatus::kClean;
}

void refuse_gaps(const Gaps& gaps, const std::vector<Finding>& findings, const Settings& settings) {
  if (!std::ranges::all_of(findings, &Finding::is_known)) return;
  const auto unchecked =
      static_cast<size_t>(std::ranges::count(findings, true, &Finding::is_unchecked));
  std::string message;
  if (gaps.tested == 0 && unchecked == findings.size()) {
    message = "nothing could be tested." +
              (gaps.untested.empty() ? " Give it more --time." : causes_of(gaps.untested));
  } else if (settings.is_strict && gaps.untested.size() + gaps.pending + unchecked > 0) {
    message = fmt::format("--strict: the run leaves {} untested and {} pending or unchecked.{}",
                          counted(gaps.untested.size(), "target"),
                          counted(gaps.pending + unchecked, "finding"), causes_of(gaps.untested));
  }
  if (message.empty()) return;
  if (Deadline::interrupted()) throw Interrupted();
  throw UserError(message);
}

}  // namespace tensorhound
