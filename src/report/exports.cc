// JUnit XML, a pytest file and issue drafts.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"
#include "support/text.h"

namespace tensorhound {
namespace {

// No run of backticks inside can end it.
std::string fenced(const std::string& text, std::string_view language = "text") {
  std::string fence = "```";
  while (contains(text, fence)) fence += '`';
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence, language, trim(text));
}

std::string observed(const Finding& finding) {
  std::string text = finding.title;
  if (!finding.got.empty())
    text += fmt::format("\ngot  {}\nwant {}\n{}", finding.got, finding.want, finding.reason);
  if (!finding.stack.empty()) text += fmt::format("\n\n{}", fmt::join(finding.stack, "\n"));
  if (!finding.suspects.empty())
    text += fmt::format("\n\nLikeliest at fault:\n{}", fmt::join(finding.suspects, "\n"));
  return text;
}

std::string_view expected(const Finding& finding) {
  if (!finding.got.empty()) return "Expected: what `want` shows, for the reason given beside it.";
  return "Expected: a result, or an ordinary exception if the input is not valid.";
}

}  // namespace

std::string escaped(std::string_view text) {
  using nlohmann::json;
  // The round trip replaces what is not UTF-8.
  const std::string valid =
      json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string result;
  for (const char letter : valid) {
    if (contains("<>&\"'", {&letter, 1})) {
      result += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      result += static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t'
                    ? '?'
                    : letter;
    }
  }
  return result;
}

std::string to_junit(const Report& report) {
  std::vector<std::string> cases;
  size_t failures = 0;
  size_t skipped = 0;
  const auto add = [&](const std::string& api, const std::string& name, double seconds,
                       const std::string& body) {
    cases.push_back(
        fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.2f}">{}</testcase>)",
                    escaped(api), escaped(name), seconds, body));
  };
  const auto skip = [&](const std::string& reason) {
    ++skipped;
    return fmt::format(R"(<skipped message="{}"/>)", escaped(reason));
  };
  for (const Finding& finding : report.findings) {
    failures += finding.is_known ? 0 : 1;
    add(finding.api, "finding " + finding.id, 0,
        finding.is_known ? skip("known: " + finding.title)
                         : fmt::format(R"(<failure type="{}" message="{}">{}</failure>)",
                                       escaped(finding.kind), escaped(finding.title),
                                       escaped(observed(finding) + "\n\n" + finding.script)));
  }
  for (const auto& [total, rules] : report.apis) {
    if (std::ranges::count(report.findings, total.api, &Finding::api) == 0)
      add(total.api, "no findings", total.seconds,
          total.skipped.empty() ? "" : skip(total.skipped));
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="tensorhound" tests="{}" failures="{}" errors="0" skipped="{}">
{}
  </testsuite>
</testsuites>
)",
                     cases.size(), failures, skipped, fmt::join(cases, "\n"));
}

std::string to_pytest(const Report& report) {
  std::string text =
      R"("""Regression tests from tensorhound. Each has its own process, since it may crash."""

import subprocess
import sys

import pytest


def run(folder, *lines):
    script = folder / "finding.py"
    script.write_text("\n".join(lines), encoding="utf-8")
    result = subprocess.run([sys.executable, str(script)], cwd=folder, capture_output=True, timeout=600)
    if result.returncode != 0:
        output = (result.stdout + result.stderr).decode(errors="replace")
        pytest.fail(f"exit status {result.returncode}\n{output}", pytrace=False)
)";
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
