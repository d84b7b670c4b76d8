#include "campaign/programs/known_causes.h"

#include <algorithm>
#include <set>

#include "exec/outcome_kind.h"
#include "store/fingerprint.h"

namespace tensorhound {
namespace {

// One part may have several bugs, which only shrinking tells apart.
constexpr std::ptrdiff_t kFindingsPerGroup = 3;
constexpr double kShareTakenForRepeats = 0.75;
constexpr double kMostAvoided = 0.9;

std::vector<std::string> sorted_apis(const Program& program) {
  std::vector<std::string> apis = program.apis();
  std::ranges::sort(apis);
  return apis;
}

}  // namespace

void KnownCauses::add(const Finding& finding) {
  const std::string& cause = finding.test->cause;
  const bool raises = finding.kind == "exception" || finding.kind == "assert";
  known_.push_back({sorted_apis(finding.test->program), cause.starts_with("stage ") ? "" : cause,
                    group_of(finding), raises ? finding.fingerprint_v1 : ""});
}

bool KnownCauses::explain(const Suspect& suspect, const Bisection& bisection, Random& random) {
  const std::vector<std::string> apis = sorted_apis(suspect.test.program);
  const Outcome& got = suspect.failure.got;
  const bool raises = got.status == Status::kRaised;
  std::set<std::string> tried;
  std::optional<std::vector<std::string>> used;
  const auto is_cured_without = [&](const std::string& part) {
    if (!used) used = bisection.parts_used(suspect);
    return std::ranges::count(*used, part) > 0 && tried.insert(part).second &&
           bisection.is_cured_without(suspect, part);
  };
  const auto is_it = [&](const Known& known) {
    if (raises || !known.error.empty())
      return raises && known.error.ends_with("|" + gist_of_error(got));
    const bool has_its_apis = std::ranges::includes(apis, known.apis);
    if (known.part.empty()) return has_its_apis && random.chance(kShareTakenForRepeats);
    return (has_its_apis || known.part.starts_with("pattern ") ||
            std::ranges::count(known_, known.group, &Known::group) >= kFindingsPerGroup) &&
           is_cured_without(known.part);
  };
  const auto found = std::ranges::find_if(known_, is_it);
  if (found != known_.end()) ++found->repeats;
  return found != known_.end();
}

bool KnownCauses::avoid(const Program& program, Random& random) {
  const std::vector<std::string> apis = sorted_apis(program);
  for (Known& known : known_) {
    if (!std::ranges::includes(apis, known.apis)) continue;
    if (random.chance(std::min(kMostAvoided, 5 * known.repeats / (4 + known.programs))))
      return true;
    ++known.programs;
  }
  return false;
}

}  // namespace tensorhound
