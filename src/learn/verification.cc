#include "learn/verification.h"

#include <algorithm>

#include "exec/outcome_kind.h"
#include "gen/generator.h"

namespace tensorhound {
namespace {

constexpr size_t kValidCalls = 200;
constexpr size_t kMostFailures = 14;
constexpr int kTriesPerRule = 12;
// Rules are only ever nearly exact, so one accepted call in a dozen proves no change.
constexpr size_t kExceptionsThatRefute = 3;
constexpr double kSecondsPerCall = 0.5;

// Appends calls that each break one rule, and gives the index of that rule for each.
std::vector<size_t> add_breaches(const RuleSet& rules, Generator& generator, int tries,
                                 std::vector<Call>& calls) {
  std::vector<size_t> broken_rules;
  for (size_t index = 0; index < rules.rules.size(); ++index) {
    for (int attempt = 0; attempt < tries; ++attempt) {
      if (std::optional<Call> call = generator.breaking(index)) {
        calls.push_back(std::move(*call));
        broken_rules.push_back(index);
      }
    }
  }
  return broken_rules;
}

}  // namespace

bool still_hold(RuleSet& rules, const Library& library, const ValueLimits& limits,
                Executor& executor, const Deadline& deadline) {
  Generator generator(rules, limits, 0);
  if (!generator.can_generate()) return false;
  std::vector<Call> calls(kValidCalls);
  std::ranges::generate(calls, [&] { return generator.valid(); });
  const std::vector<size_t> broken_rules = add_breaches(rules, generator, kTriesPerRule, calls);
  const std::vector<Outcome> outcomes =
      executor.run(calls, {.deadline = deadline, .seconds_per_call = kSecondsPerCall});
  size_t failures = 0;
  std::vector<size_t> exceptions(rules.rules.size());
  for (size_t index = 0; index < outcomes.size(); ++index) {
    const OutcomeKind kind = kind_of(outcomes[index], library);
    if (index < kValidCalls) {
      failures += kind == OutcomeKind::kRejected ? 1 : 0;
      continue;
    }
    const size_t broken = broken_rules[index - kValidCalls];
    Rule& rule = rules.rules[broken];
    if (kind == OutcomeKind::kRejected && (rule.prevents.empty() || is_plain(calls[index])))
      rule.prevents = gist_of(outcomes[index]);
    if (kind == OutcomeKind::kAccepted && is_ordinary(calls[index]) && rule.rejects(calls[index]))
      ++exceptions[broken];
  }
  return failures <= kMostFailures && std::ranges::all_of(exceptions, [](size_t count) {
           return count < kExceptionsThatRefute;
         });
}

bool excludes_accepted_calls(const RuleSet& rules, const Library& library,
                             const ValueLimits& limits, bool is_exacting, Executor& executor,
                             const Deadline& deadline) {
  Generator generator(rules, limits, 0);
  if (!generator.can_generate()) return false;
  std::vector<Call> calls;
  const std::vector<size_t> broken_rules = add_breaches(rules, generator, 2 * kTriesPerRule, calls);
  const std::vector<Outcome> outcomes = executor.run(calls, {.deadline = deadline});
  std::vector<size_t> accepted(rules.rules.size());
  std::vector<size_t> rejected(rules.rules.size());
  for (size_t index = 0; index < outcomes.size(); ++index) {
    const size_t broken = broken_rules[index];
    const Rule& rule = rules.rules[broken];
    if (kind_of(outcomes[index], library) != OutcomeKind::kAccepted) {
      ++rejected[broken];
    } else if (is_ordinary(calls[index]) &&
               (rule.strength == Strength::kPrefer || rule.rejects(calls[index]))) {
      ++accepted[broken];
    }
  }
  for (size_t index = 0; index < rules.rules.size(); ++index) {
    const bool is_required = rules.rules[index].strength == Strength::kRequire;
    const bool is_idle = rejected[index] == 0 && accepted[index] >= size_t{kTriesPerRule};
    if (is_exacting && is_required && accepted[index] >= kExceptionsThatRefute) return true;
    // A library's preferences guard against errors that are too rare to show in so few calls.
    if (is_idle && (is_required || is_exacting)) return true;
  }
  return false;
}

}  // namespace tensorhound
