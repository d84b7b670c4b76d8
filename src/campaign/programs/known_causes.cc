#include "campaign/programs/known_causes.h"

#include <algorithm>
#include <set>

#include "exec/outcome_kind.h"
#include "store/fingerprint.h"

namespace tensorhound {
namespace {

// One part may have several bugs, which only shrinking tells apart.
constexpr std::ptrdiff_t kFindingsPerGroup = 3;
constexpr double kShareTakenForRepeats = 0.85;

std::vector<std::string> sorted_apis(const Program& program) {
  std::vector<std::string> apis = program.apis();
  std::ranges::sort(apis);
  return apis;
}

const std::string& backend_of(const Mode& compiled) {
  return compiled.steps.front().arguments.front().text;
}

}  // namespace

void KnownCauses::add(const Finding& finding) {
  const std::string& cause = finding.test->cause;
  known_.push_back({sorted_apis(finding.test->program), backend_of(finding.test->tested),
                    cause.starts_with("stage ") ? "" : cause, group_of(finding),
                    finding.diagnosis.error, finding.needs});
}

bool KnownCauses::has_error(const Outcome& outcome) const {
  return outcome.status == Status::kRaised && std::ranges::any_of(known_, [&](const Known& known) {
           return known.error == gist_of_error(outcome);
         });
}

bool KnownCauses::may_explain(const Program& program) const {
  return std::ranges::any_of(known_, [apis = sorted_apis(program)](const Known& known) {
    return std::ranges::includes(apis, known.apis);
  });
}

bool KnownCauses::explain(const Suspect& suspect, const Needs& given, const Bisection& bisection,
                          Random& random) const {
  if (suspect.failure.got.status == Status::kRaised) return has_error(suspect.failure.got);
  const std::vector<std::string> apis = sorted_apis(suspect.test.program);
  std::set<std::string> tried;
  std::optional<std::vector<std::string>> used;
  const auto is_cured_without = [&](const std::string& part) {
    if (!used) used = bisection.parts_used(suspect);
    return std::ranges::count(*used, part) > 0 && tried.insert(part).second &&
           bisection.is_cured_without(suspect, part);
  };
  const auto is_it = [&](const Known& known) {
    if (!known.error.empty() || known.stage != backend_of(suspect.test.tested)) return false;
    const bool has_its_apis =
        std::ranges::includes(apis, known.apis) && first_unmet(known.needs, given).empty();
    if (known.part.empty()) return has_its_apis && random.chance(kShareTakenForRepeats);
    return (has_its_apis || is_one_fault(known.part, suspect.claim().subject) ||
            std::ranges::count(known_, known.group, &Known::group) >= kFindingsPerGroup) &&
           is_cured_without(known.part);
  };
  return std::ranges::any_of(known_, is_it);
}

}  // namespace tensorhound
