#include "campaign/calls/reference_gate.h"

#include <fmt/format.h>

#include <algorithm>

#include "gen/sizes.h"
#include "learn/learner.h"

namespace tensorhound {
namespace {

constexpr size_t kSlowCallsAtOnce = 8;
constexpr double kRowsOfASlowKernel = 12;
// It may have to wake the library up, which says nothing of the kernel.
constexpr double kSecondsOfAReference = 5;

bool is_slow_or_new(const Pace* pace) {
  return pace != nullptr && (pace->accepted < 3 || pace->slow_seconds() > 0);
}

// What a kernel is likely to be stricter about than its reference.
std::vector<std::string> narrow_traits_of(const Call& call) {
  std::vector<std::string> found;
  std::string dtypes;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    for_each_leaf(call.arguments[index], [&](const Value& leaf) {
      const Tensor& tensor = leaf.tensor;
      found.push_back(fmt::format("{} {} {}", index, name_of(leaf.kind), leaf.text));
      if (leaf.kind != Kind::kTensor) return;
      dtypes += traits(tensor.dtype).name;
      found.push_back(fmt::format("{} rank {}", index, tensor.shape.size()));
      found.push_back(fmt::format("{} {}", index, name_of(tensor.layout)));
      found.push_back(fmt::format("{} empty {}", index, tensor.shape.elements() == 0));
    });
  }
  found.push_back(dtypes);
  return found;
}

}  // namespace

std::vector<Outcome> outcomes_of_reference(const std::string& reference,
                                           std::span<const Call> calls, Executor& executor,
                                           RunLimits limits) {
  std::map<SignaturePtr, SignaturePtr> renamed;
  std::vector<Call> theirs(calls.begin(), calls.end());
  for (Call& call : theirs) {
    SignaturePtr& signature = renamed[call.signature];
    if (!signature)
      signature = std::make_shared<const Signature>(
          Signature{reference, call.signature->parameters, call.signature->constructor_arity});
    call.signature = signature;
  }
  limits.stop_at_death = false;
  limits.seconds_per_call = std::max(limits.seconds_per_call, kSecondsOfAReference);
  return executor.run(theirs, limits);
}

// A slow kernel is taken to accept what is like a call that it has accepted, and passes its
// asserts.
bool ReferenceGate::needs_the_kernel(const Call& call) {
  return pace_ == nullptr || pace_->slow_seconds() == 0 ||
         !asserted_.over(call.signature).accepts(call) ||
         !std::ranges::all_of(narrow_traits_of(call), [&](const std::string& trait) {
           return accepted_traits_.contains(trait);
         });
}

// An interpreted kernel pays for each row. The checks give it many, as far as they can afford.
bool ReferenceGate::is_too_slow(const Call& call) const {
  return is_slow_or_new(pace_) && rows_in(call) > std::max(kRowsOfASlowKernel, 2 * least_rows_);
}

std::vector<Outcome> ReferenceGate::outcomes_before_the_kernel(std::span<const Call> calls,
                                                               const RunLimits& limits) {
  if (!traits_.of_examples) return outcomes_of_reference(reference_, calls, plain_, limits);
  std::vector<Outcome> outcomes(calls.size(), {.status = Status::kNotRun});
  std::vector<size_t> places;
  std::vector<Call> passed;
  for (size_t index = 0; index < calls.size(); ++index) {
    const std::vector<Rule>& rules = traits_.of_examples->rules;
    const auto broken =
        std::ranges::find_if(rules, [&](const Rule& rule) { return rule.rejects(calls[index]); });
    if (broken == rules.end()) {
      places.push_back(index);
      passed.push_back(calls[index]);
      continue;
    }
    const std::string text = to_text(broken->expression);
    outcomes[index] = {.status = Status::kRaised,
                       .error_type = "ValueError",
                       .message = "as in each example, " + text,
                       .statement = text,
                       .demands = {text}};
  }
  for (auto place = places.begin();
       Outcome & outcome : outcomes_of_reference(reference_, passed, plain_, limits))
    outcomes[*place++] = std::move(outcome);
  return outcomes;
}

void ReferenceGate::sift(std::vector<Call>& calls, const Deadline& deadline) {
  const std::vector<Outcome> theirs = outcomes_before_the_kernel(calls, {deadline});
  std::vector<Call> kept;
  for (size_t index = 0; index < theirs.size(); ++index) {
    if (returned(theirs[index]) && !is_too_slow(calls[index]))
      kept.push_back(std::move(calls[index]));
  }
  calls = std::move(kept);
}

void ReferenceGate::learn_from(const Call& call, const Outcome& own, bool may_be_slow) {
  asserted_.add(own.demands);
  if (own.status == Status::kRaised) refusals_.add(call, own);
  if (!returned(own)) return;
  traits_.accepted.add(call);
  least_rows_ = std::min(least_rows_, rows_in(call));
  if (may_be_slow)
    std::ranges::move(narrow_traits_of(call),
                      std::inserter(accepted_traits_, accepted_traits_.end()));
}

std::vector<Outcome> ReferenceGate::run(std::span<const Call> calls, const RunLimits& limits) {
  std::vector<Outcome> outcomes = outcomes_before_the_kernel(calls, limits);
  for (size_t next = 0; next < outcomes.size();) {
    const bool may_be_slow = is_slow_or_new(pace_);
    std::vector<size_t> places;
    std::vector<Call> passed;
    for (; next < outcomes.size() && (!may_be_slow || passed.size() < kSlowCallsAtOnce); ++next) {
      Outcome& outcome = outcomes[next];
      if (outcome.status == Status::kRaised) outcome.message.insert(0, kInTheReference);
      if (outcome.status > Status::kRaised) outcome = {.status = Status::kNotRun};
      if (!returned(outcome) || !needs_the_kernel(calls[next])) continue;
      if (is_too_slow(calls[next])) {
        outcome = {.status = Status::kNotRun};
        continue;
      }
      places.push_back(next);
      passed.push_back(calls[next]);
    }
    std::vector<Outcome> own = inner().run(passed, limits);
    own.resize(passed.size(), {.status = Status::kNotRun});
    for (size_t index = 0; index < own.size(); ++index) {
      learn_from(passed[index], own[index], may_be_slow);
      outcomes[places[index]] = std::move(own[index]);
    }
  }
  return outcomes;
}

}  // namespace tensorhound
