#include "triage/control.h"

#include <algorithm>

#include "gen/generator.h"
#include "triage/script.h"
#include "triage/shrinker.h"

namespace tensorhound {
namespace {

constexpr size_t kCallsPerOverload = 8;
constexpr double kMostElements = 64;
constexpr double kShrinkSeconds = 1;

}  // namespace

std::vector<Call> likely_valid_calls(std::span<const RuleSet> rules, const Library& library) {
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

std::string find_control(const TestContext& context, const Deadline& deadline) {
  const auto& [api, executor, api_traits, rules] = context;
  Outcome accepted;
  const auto first_accepted = [&](const std::vector<Call>& calls) -> std::optional<size_t> {
    const std::vector<Outcome> outcomes =
        context.executor.run(calls, {.deadline = deadline, .stop_at_death = true});
    const auto found = std::ranges::find_if(outcomes, returned);
    if (found == outcomes.end()) return std::nullopt;
    accepted = *found;
    return found - outcomes.begin();
  };
  executor.forget_state();
  const std::vector<Call> calls = likely_valid_calls(rules, api.library);
  const std::optional<size_t> first = first_accepted(calls);
  if (!first) return "";
  const Program small = shrink(
      program_of(calls[*first]), [&](auto programs) { return first_accepted(calls_of(programs)); },
      deadline.within(kShrinkSeconds));
  executor.forget_state();
  return control_line(small.call_at(0), accepted, api.library.dialect);
}

}  // namespace tensorhound
