// A pytest file and issue drafts.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"
#include "store/script_guard.h"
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

std::string_view expected(const Finding& finding) {
  if (!finding.got.empty()) return "Expected: what `want` shows, for the reason given beside it.";
  return "Expected: a result, or an ordinary exception if the input is not valid.";
}

}  // namespace

std::string observed(const Finding& finding) {
  std::string text = finding.title;
  if (!finding.got.empty())
    text += fmt::format("\ngot  {}\nwant {}\n{}", finding.got, finding.want, finding.reason);
  if (!finding.stack.empty()) text += fmt::format("\n\n{}", fmt::join(finding.stack, "\n"));
  if (!finding.suspects.empty())
    text += fmt::format("\n\nLikeliest at fault:\n{}", fmt::join(finding.suspects, "\n"));
  return text;
}

std::string without_forbidden_characters(std::string_view text) {
  constexpr std::string_view kReplacement = "\uFFFD";
  // The round trip replaces what is not UTF-8.
  const std::string valid = nlohmann::json::parse(quote(text));
  std::string result;
  for (const char letter : valid) {
    const bool is_control =
        static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t';
    result += is_control ? kReplacement : std::string_view(&letter, 1);
    if (result.ends_with("\uFFFE") || result.ends_with("\uFFFF"))
      result.back() = kReplacement.back();
  }
  return result;
}

std::string to_pytest(const Report& report) {
  std::string text = fmt::format(
      R"("""Regression tests from tensorhound. Each has its own process, since it may crash."""

import os
import pathlib
import subprocess
import sys

import pytest

# Your own modules are looked for where pytest was started, and then in the folders above this file.
ROOTS = "\n".join(map(str, [os.getcwd(), *pathlib.Path(__file__).resolve().parents]))


def run(folder, *lines):
    script = folder / "finding.py"
    script.write_text("\n".join(lines), encoding="utf-8")
    environment = dict(os.environ, {}=ROOTS)
    result = subprocess.run([sys.executable, str(script)], cwd=folder, env=environment, capture_output=True, timeout=600)
    output = (result.stdout + result.stderr).decode(errors="replace")
    if result.returncode != 0 or {} not in output:
        pytest.fail(f"exit status {{result.returncode}}\n{{output}}", pytrace=False)
)",
      kRootsVariable, quote(kGoneWords));
  for (const Finding& finding : report.findings) {
    text += fmt::format("\n\n{}def test_{}_{}(tmp_path):\n    run(\n        tmp_path,\n",
                        finding.is_known ? "@pytest.mark.xfail(reason=\"in the baseline\")\n" : "",
                        fmt::join(words_of(finding.api), "_"), fmt::join(words_of(finding.id), ""));
    for (const std::string& line : split(trim(finding.script), '\n'))
      text += fmt::format("        {},\n", quote(line));
    text += "    )\n";
  }
  return text;
}

std::string to_issue_draft(const Finding& finding) {
  const std::string library = split(finding.library, ' ').front();
  const std::string version = fenced(finding.library);
  const std::string script = fenced(finding.script, "python");
  const std::string behaviour = fmt::format(
      "{}\n{} By the rules that tensorhound learned, the input is {}.\n", fenced(observed(finding)),
      expected(finding), finding.input == "unknown" ? "of unknown validity" : finding.input);
  const std::string opening = fmt::format(
      "<!-- A draft by a tool. Before you file it: try the nightly build, search for duplicates, "
      "add your own words, and send what may be a vulnerability to the project's security channel. "
      "-->\n\nTitle:\n\n{}\n",
      fenced(printable(finding.api + ": " + finding.title, 140)));
  if (library == "tensorflow") {
    return fmt::format(
        "{}### Issue type\n\nBug\n\n### Have you reproduced the bug with TensorFlow "
        "Nightly?\n\n(fill in)\n\n### Source\n\n(binary or source)\n\n### TensorFlow "
        "version\n\n{}\n### Custom code\n\nYes\n\n### Current behavior?\n\nFound by the fuzzer "
        "tensorhound.\n\n{}\n### Standalone code to reproduce the issue\n\n{}",
        opening, version, behaviour, script);
  }
  const bool is_torch = library == "torch";
  return fmt::format(
      "{}### {}Describe the bug\n\nFound by the fuzzer tensorhound.\n\n{}\n{}\n### "
      "Versions\n\n{}{}",
      opening, is_torch ? "🐛 " : "", script, behaviour, version,
      is_torch ? "\n(paste the output of `python -m torch.utils.collect_env`)\n" : "");
}

}  // namespace tensorhound
