#include "campaign/calls/steering.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "learn/condition.h"
#include "learn/templates.h"
#include "spec/rules/evaluator.h"

namespace tensorhound {
namespace {

constexpr size_t kSampledSurvivors = 1024;
constexpr size_t kSampledFailures = 64;
constexpr size_t kSampledExceptions = 32;
// Each stands for the many like it that were skipped.
constexpr size_t kExceptionWeight = 6;
constexpr size_t kExceptionsBeforeRevising = 2;
constexpr size_t kMostDetours = 8;
// Avoiding one failure is worth giving up this share of the sampled survivors.
constexpr double kShareWorthOneFailure = 0.02;

// By Expense: the failure with which steering starts, and the fewest calls between two let through.
constexpr std::array<size_t, 4> kPatience = {16, 4, 2, 1};
constexpr std::array<double, 4> kShortestGap = {10, 100, 100, 1500};
constexpr double kGapGrowth = 2.5;
constexpr double kGapDecay = 0.9;
constexpr double kLongestGap = 200;

bool breaks_any(const std::vector<Rule>& rules, const Call& call) {
  return std::ranges::any_of(rules,
                             [&](const Rule& rule) { return is_broken(rule.program, call); });
}

std::vector<size_t> numbers(size_t first, size_t end) {
  std::vector<size_t> all(end - first);
  std::iota(all.begin(), all.end(), first);
  return all;
}

}  // namespace

Steering::Overload& Steering::overload_of(const Call& call) {
  for (Overload& overload : overloads_) {
    if (overload.signature == call.signature ||
        overload.signature->is_same_overload(*call.signature))
      return overload;
  }
  return overloads_.emplace_back(Overload{call.signature});
}

void Steering::Sample::add(const Call& call, size_t capacity, Random& random) {
  const size_t place = random.next() % ++seen;
  if (calls.size() < capacity) {
    calls.push_back(call);
  } else if (place < capacity) {
    calls[place] = call;
  }
}

bool Steering::should_skip(const Call& call) {
  ++calls_;
  for (auto& [key, hazard] : overload_of(call).hazards) {
    if (!breaks_any(hazard.detours, call)) continue;
    const double gap = hazard.gap * kShortestGap[static_cast<size_t>(hazard.expense)];
    if (static_cast<double>(calls_ - hazard.last_let_through) < gap) return true;
    hazard.last_let_through = calls_;
  }
  return false;
}

void Steering::add_survivor(const Call& call) {
  Overload& overload = overload_of(call);
  overload.survivors.add(call, kSampledSurvivors, random_);
  for (auto& [key, hazard] : overload.hazards) {
    if (!breaks_any(hazard.detours, call)) continue;
    hazard.gap = std::max(1.0, hazard.gap * kGapDecay);
    hazard.exceptions.add(call, kSampledExceptions, random_);
    const size_t count = hazard.exceptions.seen;
    if (count >= kExceptionsBeforeRevising && std::has_single_bit(count)) revise(hazard, overload);
  }
}

void Steering::add_failure(const Call& call, const std::string& key, Expense expense) {
  Overload& overload = overload_of(call);
  Hazard& hazard = overload.hazards[key];
  hazard.expense = expense;
  hazard.failures.add(call, kSampledFailures, random_);
  hazard.last_let_through = calls_;
  if (breaks_any(hazard.detours, call)) {
    hazard.gap = std::min(kLongestGap, hazard.gap * kGapGrowth);
    return;
  }
  // A revision costs about as much as a crash, so they come further and further apart.
  if (++hazard.misses < std::max(kPatience[static_cast<size_t>(expense)], hazard.next_revision))
    return;
  hazard.next_revision = hazard.misses + 1 + (expense == Expense::kTimeout ? 0 : hazard.misses / 4);
  revise(hazard, overload);
}

void Steering::revise(Hazard& hazard, const Overload& overload) {
  std::vector<Call> calls = hazard.failures.calls;
  calls.insert(calls.end(), overload.survivors.calls.begin(), overload.survivors.calls.end());
  for (const Call& exception : hazard.exceptions.calls)
    calls.insert(calls.end(), kExceptionWeight, exception);
  Signature widest = *overload.signature;
  for (const Call& call : calls) {
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      widest.parameters[index].type.widen_to_admit(call.arguments[index]);
    }
  }
  const Usage usage = usage_of(widest, calls);
  TruthTable table(std::make_shared<const Vocabulary>(build_vocabulary(usage)));
  table.extend_to(calls);

  std::vector<size_t> failures = numbers(0, hazard.failures.calls.size());
  const Rows survivors(numbers(hazard.failures.calls.size(), calls.size()));
  const double penalty = 1 / (1 + (kShareWorthOneFailure * static_cast<double>(survivors.size())));
  // A busy machine makes innocent calls slow, so those need more than a lucky fit.
  const bool needs_evidence = hazard.expense <= Expense::kSlowCall;
  hazard.detours.clear();
  while (hazard.detours.size() < kMostDetours) {
    const auto condition = find_condition(table, Rows(failures), survivors,
                                          {.penalty = penalty, .needs_evidence = needs_evidence});
    if (!condition) break;
    hazard.detours.push_back(make_rule(
        Strength::kPrefer, rule_against(*condition, table.vocabulary()), usage.signature));
    condition->targets.remove_from(failures);
  }
}

}  // namespace tensorhound
