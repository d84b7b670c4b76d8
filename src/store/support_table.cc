#include "store/support_table.h"

#include <algorithm>

namespace tensorhound {

std::vector<SupportRow> support_table(const Workspace& workspace,
                                      const std::vector<std::string>& known) {
  std::vector<SupportRow> rows;
  std::vector<Finding> findings;
  for (const SeenSupport& seen : workspace.seen_support()) {
    if (rows.empty() || rows.back().device != seen.device || rows.back().api != seen.api) {
      rows.push_back({seen.device, seen.api});
      findings = workspace.findings_reached_through(seen.api);
    }
    std::vector<bool> are_known;
    for (const Finding& finding : findings) {
      const Support shown = finding.kind == "wrong-result" ? Support::kWrong : Support::kCrashes;
      const bool is_of_it =
          finding.oracle == "device" ||
          finding.diagnosis.subject == std::string(kConvertedSubject) + seen.device;
      if (is_of_it && finding.state <= FindingState::kConfirmed && shown == seen.support)
        are_known.push_back(std::ranges::count(known, finding.fingerprint) > 0);
    }
    if (seen.support == Support::kUntested ||
        (seen.support >= Support::kWrong && are_known.empty()))
      continue;
    SupportRow::Cell& cell = rows.back().cells[seen.dtype];
    if (seen.support > cell.support)
      cell = {seen.support, !are_known.empty() && std::ranges::count(are_known, false) == 0};
  }
  return rows;
}

}  // namespace tensorhound
