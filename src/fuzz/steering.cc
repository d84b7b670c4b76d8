#include "fuzz/steering.h"

#include <algorithm>
#include <numeric>

#include "learn/condition.h"
#include "learn/templates.h"
#include "rules/evaluator.h"

namespace tensorhound {
namespace {

constexpr size_t kSampledSurvivors = 1024;
constexpr size_t kRememberedFailures = 64;
constexpr size_t kCallsPerLetThrough = 6000;
constexpr size_t kMostDetours = 6;
// Avoiding one failure is worth giving up this share of the sampled survivors.
constexpr double kShareWorthOneFailure = 0.02;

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
  return overloads_.emplace_back(Overload{call.signature, {}, 0, {}});
}

bool Steering::should_skip(const Call& call) {
  ++calls_since_let_through_;
  const auto leads_to = [&](const auto& entry) { return breaks_any(entry.second.detours, call); };
  if (std::ranges::none_of(overload_of(call).hazards, leads_to)) return false;
  if (calls_since_let_through_ < kCallsPerLetThrough) return true;
  calls_since_let_through_ = 0;
  return false;
}

void Steering::add_survivor(const Call& call) {
  Overload& overload = overload_of(call);
  const size_t place = random_.next() % ++overload.survivors_seen;
  if (overload.survivors.size() < kSampledSurvivors) {
    overload.survivors.push_back(call);
  } else if (place < kSampledSurvivors) {
    overload.survivors[place] = call;
  }
}

void Steering::add_failure(const Call& call, const std::string& key, size_t patience) {
  Overload& overload = overload_of(call);
  Hazard& hazard = overload.hazards[key];
  if (breaks_any(hazard.detours, call)) return;
  if (hazard.calls.size() < kRememberedFailures) {
    hazard.calls.push_back(call);
  } else {
    random_.pick(hazard.calls) = call;
  }
  // A revision costs about as much as a crash, so they come further and further apart.
  if (++hazard.count < std::max(patience, hazard.next_revision)) return;
  hazard.next_revision = hazard.count + (hazard.count / 2) + 1;
  revise(hazard, overload);
}

void Steering::revise(Hazard& hazard, const Overload& overload) {
  std::vector<Call> calls = hazard.calls;
  calls.insert(calls.end(), overload.survivors.begin(), overload.survivors.end());
  Signature widest = *overload.signature;
  for (const Call& call : calls) {
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      widest.parameters[index].type.widen_to_admit(call.arguments[index]);
    }
  }
  const Usage usage = usage_of(widest, calls);
  TruthTable table(std::make_shared<const Vocabulary>(build_vocabulary(usage)));
  table.extend_to(calls);

  std::vector<size_t> failures = numbers(0, hazard.calls.size());
  const Rows survivors(numbers(hazard.calls.size(), calls.size()));
  const double penalty = 1 / (1 + (kShareWorthOneFailure * static_cast<double>(survivors.size())));
  hazard.detours.clear();
  while (hazard.detours.size() < kMostDetours) {
    const auto condition = find_condition(table, Rows(failures), survivors,
                                          {.penalty = penalty, .needs_evidence = false});
    if (!condition) break;
    hazard.detours.push_back(make_rule(
        Strength::kPrefer, rule_against(*condition, table.vocabulary()), usage.signature));
    condition->targets.remove_from(failures);
  }
}

}  // namespace tensorhound
