#include "store/exit_rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kMostListedCauses = 20;

bool any_has_status(const auto& all, ExitStatus status) {
  return std::ranges::any_of(all, [&](const auto& each) { return status_of(each) == status; });
}

}  // namespace

void apply_baseline(Results& results, const Baseline& baseline, bool is_strict, Tier fail_on) {
  for (std::vector<Finding>* list : {&results.findings, &results.pending}) {
    for (Finding& finding : *list) finding.is_known = finding.is_in_base || baseline.holds(finding);
  }
  // A pending failure has yet to show how mild an input it takes.
  for (Finding& finding : results.findings) {
    finding.is_tolerated = tier_of(finding) > fail_on;
    if (finding.is_known && finding.is_unchecked && is_strict)
      results.gaps.push_back({finding.api, "check of " + finding.id,
                              "its known finding " + finding.id + " could not be tried again",
                              kBecauseStrict});
  }
  for (Gap& gap : results.gaps) {
    gap.is_known = baseline.holds(gap);
    if (is_strict && gap.counts.empty()) gap.counts = kBecauseStrict;
  }
}

ExitStatus status_of(const Finding& finding) {
  if (finding.is_known || finding.is_tolerated || !finding.is_open()) return ExitStatus::kClean;
  return finding.state == FindingState::kPending ? ExitStatus::kCannotTell : ExitStatus::kFindings;
}

ExitStatus status_of(const Gap& gap) {
  return gap.is_known || gap.counts.empty() ? ExitStatus::kClean : ExitStatus::kCannotTell;
}

ExitStatus status_of(const Results& results) {
  for (const ExitStatus status : {ExitStatus::kFindings, ExitStatus::kCannotTell}) {
    if (any_has_status(results.findings, status) || any_has_status(results.pending, status) ||
        any_has_status(results.gaps, status))
      return status;
  }
  return ExitStatus::kClean;
}

std::string why_no_pass(const Results& results) {
  std::map<std::string, std::vector<std::string>> targets_by_cause;
  size_t count = 0;
  for (const Gap& gap : results.gaps) {
    if (status_of(gap) == ExitStatus::kClean) continue;
    targets_by_cause[gap.cause].push_back(gap.target);
    ++count;
  }
  std::vector<std::string> lines;
  for (const Finding& finding : results.pending) {
    if (status_of(finding) == ExitStatus::kClean) continue;
    lines.push_back(fmt::format(
        "{}: the failure {} ({}) is pending, {}", finding.api, finding.id,
        printable(finding.title, 100),
        finding.rate.is_flaky() ? "since it did not show again; the next run tries its script"
                                : "since no script has shown it yet; run again, with more --time"));
    ++count;
  }
  for (const auto& [cause, targets] : targets_by_cause)
    lines.push_back(fmt::format("{}: {}", first_few(targets), cause));

  std::string text =
      results.has_tested_nothing
          ? "nothing could be tested."
          : fmt::format("this is no pass, since it leaves {}.", counted(count, "gap"));
  const bool is_list = lines.size() > 1;
  for (size_t index = 0; index < std::min(lines.size(), kMostListedCauses); ++index)
    text += (is_list ? "\n  " : " ") + lines[index] + (lines[index].ends_with('.') ? "" : ".");
  if (lines.size() > kMostListedCauses) text += "\n  There are more, which --json lists.";
  if (results.has_tested_nothing) return text;
  return text + (is_list ? "\n" : " ") +
         "To accept a gap, run `tensorhound findings --write-baseline FILE`, and pass that file as "
         "--baseline.";
}

}  // namespace tensorhound
