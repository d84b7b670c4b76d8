#include "store/migrations/script_upgrade.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "store/script_guard.h"
#include "support/text.h"

namespace tensorhound {
namespace {

void replace_first(std::string& script, std::string_view old_text, std::string_view new_text) {
  if (const size_t start = script.find(old_text); start != std::string::npos)
    script.replace(start, old_text.size(), new_text);
}

// The folder of a call's module was always the current one. That of a model's file lay somewhere
// below it, or elsewhere.
std::vector<std::string> folders_for(const std::filesystem::path& old, const Finding& finding) {
  if (!finding.is_of_a_model()) return {"."};
  std::vector<std::string> folders = {"."};
  std::filesystem::path tail;
  for (std::filesystem::path rest = old; rest.has_filename(); rest = rest.parent_path()) {
    tail = tail.empty() ? rest.filename() : rest.filename() / tail;
    folders.push_back(tail);
  }
  folders.back() = old;
  return folders;
}

void upgrade_search_path(std::string& script, const Finding& finding) {
  constexpr std::string_view kOpening = "\nsys.path.append(";
  for (size_t start = 0; (start = script.find(kOpening)) != std::string::npos;) {
    const size_t first = start + kOpening.size();
    const size_t end = script.find(")\n", first);
    const auto old = nlohmann::json::parse(script.substr(first, end - first), nullptr, false);
    if (!old.is_string()) return;
    script.replace(start + 1, end + 1 - start,
                   search_path_lines(folders_for(old.get<std::string>(), finding)));
  }
  // A script that starts itself again has to hand its path on.
  replace_first(script, "env=dict(os.environ, ",
                "env=dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path), ");
}

// There is no valid call at hand for a control, so `replay` supplies that.
void upgrade_refusal(std::string& script, const Finding& finding) {
  const std::string margin = contains(script, "\nfor _ in range(") ? "    " : "";
  const size_t start = script.rfind("\n" + margin + "except Exception as error:\n");
  constexpr std::string_view kReport = "print(\"rejected:\", error)\n";
  const size_t report = script.rfind(kReport);
  if (start == std::string::npos || report == std::string::npos || report < start) return;
  std::vector<std::string> markers;
  if (finding.kind == "assert") markers.push_back(finding.symptom);
  const std::string clauses = may_be_fixed_by_refusing(finding)
                                  ? refusal_clauses(finding, "", markers)
                                  : "except Exception:\n    raise\n";
  script.replace(start + 1, report + kReport.size() - start - 1, indented(clauses, margin));
  replace_first(script, "\n    sys.exit()\nprint(\"got \"",
                fmt::format("\n    {}    sys.exit()\nprint(\"got \"", kGoneLine));
}

void upgrade_verdict(std::string& script, const Finding& finding) {
  constexpr std::string_view kUsual = "sys.exit(0 if ";
  const size_t start = script.rfind('\n', script.size() - 2) + 1;
  const std::string last = script.substr(start);
  if (last.starts_with(kUsual)) {
    const size_t otherwise = last.find(" else ");
    const std::string condition = last.substr(kUsual.size(), otherwise - kUsual.size());
    script.resize(start);
    // Two results that are not numbers at all have the same type and shape.
    if (!finding.is_of_a_model()) script += "assert any(y[0] for y in want), \"no result\"\n";
    script += fmt::format("if not ({}):\n    sys.exit({}", condition, last.substr(otherwise + 6));
  } else if (last.starts_with("sys.exit(" + quote(kRaisedSymptom))) {
    script.resize(start);
    script += verdict_on_raising(finding, contains(last, "if error is None"));
  }
  script += kGoneLine;
}

}  // namespace

std::string upgraded_script(const Finding& finding) {
  std::string script = finding.script;
  replace_first(
      script, "# Fails while the bug is there, and exits 0 once it is fixed.\n",
      "# Fails while the bug is there. Exits 0 once it is fixed, and 125 if it cannot tell.\n");
  replace_first(script, "\nimport sys\n", "\n");
  const size_t first_code = std::min(script.find("\nimport "), script.find("\nsys.path.append("));
  if (first_code != std::string::npos)
    script.insert(first_code + 1, guard_against_other_errors(finding));
  upgrade_search_path(script, finding);
  upgrade_refusal(script, finding);
  upgrade_verdict(script, finding);
  return script;
}

}  // namespace tensorhound
