#include "oracle/facts.h"
#include "oracle/check.h"

#include <algorithm>
#include <array>

namespace tensorhound {

Verdict Facts::judged_as(const Case& other, const std::function<Verdict(Facts&)>& judge) {
  Facts facts(other, *this);
  Verdict verdict = judge(facts);
  if (missing_.empty()) missing_ = facts.take_missing();
  return verdict;
}

bool Facts::is_promised(Promise promise) const {
  return std::ranges::any_of(
      clauses, [&](const AppliedClause& applied) { return applied.clause->promise == promise; });
}

std::vector<size_t> Facts::arguments_where(
    const std::function<bool(const Parameter&, const Value&)>& is_wanted) const {
  std::vector<size_t> positions;
  if (!test.program.is_one_call()) return positions;
  const Call& call = test.program.statements.front().call;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    if (is_wanted(call.signature->parameters[index], call.effective(index)))
      positions.push_back(index);
  }
  return positions;
}

bool Facts::writes_to_inputs() {
  const Mode after = Mode().then("inputs_after");
  const Mode on_copies = after.then("on_contiguous");
  const std::vector<const Outcome*> runs = outcomes(std::array{
      Mode().then("inputs_before"), can_run(on_copies, api.library) ? on_copies : after});
  return returned(*runs[1]) && !are_identical(runs[0]->results, runs[1]->results);
}

const Outcome& Facts::outcome(const Mode& mode) {
  const Outcome* recorded = outcome_in(recording_, mode);
  return recorded != nullptr ? *recorded : *outcomes({&mode, 1}).front();
}

std::vector<const Outcome*> Facts::outcomes(std::span<const Mode> modes) {
  static const Outcome not_run = {.status = Status::kNotRun};
  const bool is_first_gap = missing_.empty();
  std::vector<const Outcome*> found;
  for (const Mode& mode : modes) {
    const Outcome* recorded = outcome_in(recording_, mode);
    if (recorded == nullptr && is_first_gap) missing_.push_back(mode);
    found.push_back(recorded == nullptr ? &not_run : recorded);
  }
  return found;
}

}  // namespace tensorhound
