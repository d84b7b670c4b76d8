#include "store/finding.h"

#include <algorithm>

namespace tensorhound {

Tier tier_of(const Finding& finding) {
  if (!finding.called_at.empty()) return Tier::kOrdinary;
  // What the user's reference takes is no misuse, whatever rules were learned.
  if (finding.input == "invalid" && finding.oracle != "reference") return Tier::kMisuse;
  if (finding.is_of_a_model()) return Tier::kOrdinary;
  const Program& program = finding.test->program;
  const auto makes_rare_input = [](const Step& step) {
    return step.way == "on_lazy_views" || step.way == "before_overflow";
  };
  bool is_rare = finding.diagnosis.is_rare ||
                 std::ranges::any_of(finding.test->tested.steps, makes_rare_input);
  for (size_t index = 0; index < program.statements.size(); ++index)
    is_rare |= rarity_of(program.call_at(index)) > 0;
  return is_rare ? Tier::kEdge : Tier::kOrdinary;
}

}  // namespace tensorhound
