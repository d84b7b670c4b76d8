#include "triage/control.h"

#include <algorithm>

#include "generate/generator.h"
#include "triage/reproducer.h"
#include "triage/shrinker.h"

namespace tensorhound {
namespace {

constexpr size_t kCallsPerOverload = 8;
constexpr double kMostElements = 64;
constexpr double kShrinkSeconds = 1;

}  // namespace

std::vector<Call> likely_valid_calls(const std::vector<RuleSet>& rules, const Library& library) {
  std::vector<Call> calls;
  for (const RuleSet& set : rules) {
    calls.insert(calls.end(), set.examples.begin(), set.examples.end());
    if (!set.examples.empty()) continue;
    Generator generator(set, {library.dtypes, kMostElements, false}, 0);
    for (size_t count = 0; generator.can_generate() && count < kCallsPerOverload; ++count)
      calls.push_back(generator.valid());
  }
  return calls;
}

std::string find_control(const ApiDescription& api, const std::vector<RuleSet>& rules,
                         Executor& executor, const Deadline& deadline) {
  Outcome accepted;
  const auto first_accepted = [&](const std::vector<Call>& calls) -> std::optional<size_t> {
    const std::vector<Outcome> outcomes =
        executor.run(calls, {.deadline = deadline, .stop_at_death = true});
    const auto found = std::ranges::find_if(outcomes, returned);
    if (found == outcomes.end()) return std::nullopt;
    accepted = *found;
    return found - outcomes.begin();
  };
  executor.forget_state();
  const std::vector<Call> calls = likely_valid_calls(rules, api.library);
  const std::optional<size_t> first = first_accepted(calls);
  if (!first) return "";
  const Call small = shrink(calls[*first], first_accepted, deadline.within(kShrinkSeconds));
  executor.forget_state();
  return control_line(small, accepted, api.library.dialect);
}

}  // namespace tensorhound
