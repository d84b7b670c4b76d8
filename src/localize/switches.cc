// Tests for a script that compiles.
#include "localize/sources.h"

namespace tensorhound {

CompilerBlame gather_switched_runs(const TestSearch& search) {
  FailingScript& failure = search.failure;
  const auto passes_with = [&](const CompilerSwitch& change) -> std::optional<bool> {
    const auto [outcome, ending] = failure.run_switched(change, search.deadline);
    if (!ending) return std::nullopt;
    search.spectra.add(Source::kRules, *ending, true, outcome.reached);
    if (change.off.empty()) search.spectra.mark_last_as_a_stage();
    return ending == Ending::kPasses;
  };
  CompilerBlame blame{.is_at_fault = true};
  for (const std::string& stage : failure.stages()) {
    if (passes_with({stage}) != false) continue;
    blame.is_at_fault = stage != failure.stages().front();
    blame.stage = stage;
    if (stage != failure.stages().back()) return blame;
  }
  for (const std::string& part : failure.parts()) {
    if (!search.deadline.passed() && passes_with({.off = part}) == true)
      blame.cures.push_back(part);
  }
  return blame;
}

void gather_ordinary_compiles(const TestSearch& search) {
  for (const std::string& source : search.failure.passing_scripts()) {
    if (search.deadline.passed()) return;
    const Outcome outcome = search.failure.run_unrelated(source, search.deadline);
    if (outcome.status == Status::kReturned)
      search.spectra.add(Source::kHuman, Ending::kPasses, false, outcome.reached);
  }
}

}  // namespace tensorhound
