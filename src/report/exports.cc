// A pytest file and issue drafts.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "ir/python_text.h"
#include "report/report.h"
#include "report/templates.h"
#include "store/script_guard.h"
#include "support/files.h"
#include "support/search_path.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// No run of backticks inside can end it.
std::string fenced(const std::string& text, std::string_view language = "text") {
  std::string fence = "```";
  while (contains(text, fence)) fence += '`';
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence, language, trim(text));
}

}  // namespace

std::string observed(const Finding& finding) {
  std::string text = finding.title;
  if (!finding.got.empty())
    text += fmt::format("\ngot  {}\nwant {}\n{}", finding.got, finding.want, finding.reason);
  if (const std::string cure = cure_in_words(finding.diagnosis); !cure.empty())
    text += fmt::format("\nThe call passes {}.", cure);
  if (!finding.stack.empty()) text += fmt::format("\n\n{}", fmt::join(finding.stack, "\n"));
  if (!finding.suspects.empty())
    text += fmt::format("\n\nLikeliest at fault:\n{}", fmt::join(finding.suspects, "\n"));
  return text;
}

std::string to_pytest(const Report& report) {
  nlohmann::json tests = nlohmann::json::array();
  for (const Finding& finding : report.findings) {
    std::vector<std::string> lines = split(trim(finding.script), '\n');
    std::ranges::transform(lines, lines.begin(), quote);
    tests.push_back(
        {{"name", fmt::to_string(fmt::join(words_of(finding.api + " " + finding.id), "_"))},
         {"is_known", finding.is_known},
         {"lines", lines}});
  }
  return fill_template(
      helper_path("templates/test_findings.py.mustache"),
      {{"findings", tests}, {"roots_variable", kRootsVariable}, {"gone_words", quote(kGoneWords)}});
}

std::string OtherInstall::in_words() const {
  const std::string there = printable(library.empty() ? python : library, 200);
  if (status == "regression") return "regression: it passes in " + there;
  if (status == "fixed there") return "fixed there: it passes in " + there;
  if (result == "fails") return fmt::format("{}: it fails in {} too", status, there);
  return fmt::format("{} in {}: {}", status, there, detail);
}

std::string on_other_installs(const Finding& finding, const Report& report) {
  std::string lines;
  if (report.bisections.contains(finding.fingerprint))
    lines = report.bisections.at(finding.fingerprint) + "\n";
  if (!report.elsewhere.contains(finding.id)) return lines;
  for (const OtherInstall& other : report.elsewhere.at(finding.id))
    lines += other.in_words() + "\n";
  return lines;
}

std::string to_issue_draft(const std::vector<Finding>& group, const Report& report) {
  const Finding& finding = group.front();
  std::string others;
  for (const Finding& other : std::span(group).subspan(1))
    others += fmt::format(
        "{}: {}\n", other.is_of_one_call() ? summary_of(other.test->program.call_at(0)) : other.api,
        other.title);
  const std::string library = split(finding.library, ' ').front();
  const std::filesystem::path own =
      helper_path("worker/libs") / library /
      (finding.is_of_a_compiled_program() ? "compiler_issue.md.mustache" : "issue.md.mustache");
  const std::string cause = finding.test ? finding.test->cause : "";
  // A maintainer needs the bug, and no exit status for other errors.
  const std::string script =
      replaced(replaced(finding.script, guard_against_other_errors(finding), "import sys\n"),
               heading_of(finding), "");
  const nlohmann::json values = {
      {"title", fenced(printable(finding.api + ": " + finding.title, 140))},
      {"version", fenced(finding.library + "\n" + on_other_installs(finding, report))},
      {"others", others.empty() ? "" : fenced(others)},
      {"has_others", !others.empty()},
      {"script", fenced(script, "python")},
      {"observed", fenced(observed(finding))},
      {"cause", cause.empty() ? "" : fenced(cause)},
      {"has_cause", !cause.empty()},
      {"has_values", !finding.got.empty()},
      {"input", finding.input == "unknown" ? "of unknown validity" : finding.input}};
  nlohmann::json parts = values;
  parts["behaviour"] = fill_template(helper_path("templates/issue_behaviour.md.mustache"), values);
  return fill_template(helper_path("templates/issue_opening.md.mustache"), values) +
         fill_template(is_identifier(library) && std::filesystem::exists(own)
                           ? own
                           : helper_path("templates/issue.md.mustache"),
                       parts);
}

}  // namespace tensorhound
