#include "store/script_guard.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/search_path.h"
#include "support/text.h"

namespace tensorhound {

std::string heading_of(const Finding& finding) {
  const std::string words = fmt::format("{} ({}): {}", finding.api, printable(finding.library, 60),
                                        printable(finding.title, 200));
  // Python would take an encoding from these.
  return fmt::format("{}{}. Exits 0 once it is fixed, and {} if it cannot tell.\n", kHeadingWords,
                     replaced(replaced(words, "coding:", "coding :"), "coding=", "coding ="),
                     kCannotTellStatus);
}

std::string guard_against_other_errors(const Finding& finding) {
  const std::string own = finding.kind == "assert" || finding.kind == "wrong-result"
                              ? fmt::format("1 if {} in repr(error) else ", quote(finding.symptom))
                              : "";
  return fmt::format(
      R"(import sys
def exit_on(*error):  # an error that is not this bug's says nothing about it
    sys.__excepthook__(*error)
    sys.exit({}{})
sys.excepthook = exit_on
)",
      own, kCannotTellStatus);
}

std::string search_path_lines(std::span<const std::string> folders) {
  if (folders.empty()) return "";
  std::vector<std::string> quoted(folders.size());
  std::ranges::transform(folders, quoted.begin(), quote);
  return fmt::format(
      R"(import os; sys.path += [os.path.abspath(os.path.join(root, folder)) for root in os.getenv("{}", "").splitlines() or [".", sys.argv[0] + "/../../.."] for folder in [{}]]
)",
      kRootsVariable, fmt::join(quoted, ", "));
}

bool may_be_fixed_by_refusing(const Finding& finding) {
  if (!finding.is_of_one_call() || finding.kind == "exception") return false;
  // A check that the library lacks leaves no rule, so such a call may be invalid even if it obeys
  // all of them.
  return finding.oracle == "crash" || finding.oracle == "memory" || finding.input == "invalid";
}

std::string refusal_clauses(const Finding& finding, const std::string& control,
                            std::span<const std::string> assert_markers) {
  std::string lines =
      "except Exception as error:\n"
      "    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError))";
  std::vector<std::string> markers(assert_markers.begin(), assert_markers.end());
  if (finding.diagnosis.sign == Sign::kDeviceFault) markers.push_back(finding.symptom);
  for (const std::string& marker : markers)
    lines += fmt::format(" or {} in repr(error)", quote(marker));
  lines += fmt::format(": raise\n    print({}, error)\n", quote(kRefusalWords));
  if (!control.empty()) return lines + fmt::format("    {}{}\n", control, kControlComment);
  if (finding.input == "invalid") return lines;
  return lines +
         fmt::format("    sys.exit({})  # it may be refusing every call\n", kCannotTellStatus);
}

std::string verdict_on_raising(const Finding& finding, bool should_raise) {
  const std::string error_type = split(should_raise ? finding.want : finding.got, ':').front();
  return fmt::format(R"(if error is not None and type(error).__name__ != {}:
    raise error
if error is {}None:
    sys.exit({})
)",
                     quote(error_type), should_raise ? "" : "not ", quote(kRaisedSymptom));
}

}  // namespace tensorhound
