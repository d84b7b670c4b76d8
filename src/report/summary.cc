// The last run in a few lines of Markdown.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/report.h"
#include "store/exit_rule.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kMostItemsOfASummary = 10;

// Nothing inside is read as Markdown, as HTML or as a mention of a person.
std::string as_code(std::string_view text) {
  const std::string line = printable(text, 160);
  std::string fence = "`";
  while (contains(line, fence)) fence += '`';
  return fence.size() == 1 ? "`" + line + "`" : fmt::format("{0} {1} {0}", fence, line);
}

std::string item_of(const Finding& finding) {
  std::string item = fmt::format("{} ({}, {})", as_code(finding.api + ": " + finding.title),
                                 name_of(tier_of(finding)), as_code(finding.id));
  if (!finding.called_at.empty()) item += ", called at " + as_code(first_few(finding.called_at));
  return item;
}

std::string section(std::string_view heading, const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string text = fmt::format("\n**{}: {}**\n\n", heading, with_commas(items.size()));
  for (const std::string& item :
       std::span(items).first(std::min(items.size(), kMostItemsOfASummary)))
    text += "- " + item + "\n";
  if (items.size() > kMostItemsOfASummary)
    text += fmt::format("- {} more are in the report.\n",
                        with_commas(items.size() - kMostItemsOfASummary));
  return text;
}

std::string line_on(const RunRecord& run) {
  std::string line = fmt::format("{} on {:.10}", as_code(run.command), run.started);
  if (!run.commit.empty()) line += ", at " + as_code(short_commit(run.commit));
  if (!run.base.empty()) line += ", since " + as_code(short_commit(run.base));
  if (!run.versions.empty()) line += ", with " + as_code(versions_in_words(run));
  return line + ".\n";
}

}  // namespace

std::string to_summary(const Report& report) {
  const RunHistory& history = report.history;
  const std::string subject = history.subject();
  std::string text = fmt::format("{}\n## tensorhound{}\n\n", kSummaryMark,
                                 subject.empty() ? "" : " on " + as_code(subject));
  if (!history.runs().empty() && !history.runs().back().started.empty())
    text += line_on(history.runs().back());

  std::map<std::optional<News>, std::vector<std::string>> by_news;
  size_t known = 0;
  for (const Finding& finding : report.findings) {
    known += finding.is_known ? 1 : 0;
    if (!finding.is_known)
      by_news[history.latest_news_of(finding.fingerprint)].push_back(item_of(finding));
  }
  std::vector<std::string> fixed;
  for (const std::string& fingerprint : history.latest(News::kFixed)) {
    if (report.all.contains(fingerprint)) fixed.push_back(item_of(report.all.at(fingerprint)));
  }
  std::vector<std::string> open;
  for (const Finding& finding : report.pending) {
    if (status_of(finding) != ExitStatus::kClean) open.push_back("pending: " + item_of(finding));
  }
  for (const Gap& gap : report.gaps) {
    if (status_of(gap) != ExitStatus::kClean)
      open.push_back(as_code(gap.target + ": " + gap.cause));
  }
  const std::string news =
      section("New", by_news[News::kNew]) + section("Back again", by_news[News::kBack]);
  text += news.empty() ? "\nNo finding is new.\n" : news;
  text += section("Fixed", fixed) + section("Left untested", open) +
          section("Still open from earlier runs", by_news[std::nullopt]);
  if (known > 0)
    text += fmt::format("\nKnown from the baseline or the base: {}.\n", with_commas(known));
  return text;
}

}  // namespace tensorhound
