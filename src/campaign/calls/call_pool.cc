#include "campaign/calls/call_pool.h"

#include <algorithm>

#include "gen/sizes.h"
#include "gen/values.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kPooledCalls = 256;
constexpr int kCandidates = 8;
constexpr int kTriesForValues = 3;

// Calls of one kind tend to take one path through a library.
uint64_t trial_key(const std::string& check, const Call& call) {
  std::string kind;
  for (const Value& argument : call.arguments) {
    kind += static_cast<char>(argument.kind);
    if (argument.kind == Kind::kTensor) kind += static_cast<char>(argument.tensor.dtype);
  }
  return stable_hash(kind, stable_hash(check));
}

}  // namespace

void CallPool::add(const Call& call, bool was_accepted) {
  std::vector<Call>& pool = was_accepted ? accepted_ : rejected_;
  Call& pooled = pool.size() < kPooledCalls ? pool.emplace_back() : random_.pick(pool);
  pooled = call;
  // Checks bring their own.
  if (const auto out = call.signature->index_of("out");
      out && call.signature->parameters[*out].is_optional)
    pooled.arguments[*out] = {};
}

const RuleSet* CallPool::rules_of(const Call& call) const {
  const auto found = std::ranges::find_if(context_.rules, [&](const RuleSet& set) {
    return set.signature->is_same_overload(*call.signature);
  });
  return found == context_.rules.end() ? nullptr : &*found;
}

std::optional<Call> CallPool::choose(const Check& check, int64_t length, double most_elements) {
  const bool takes_rejected =
      check.scope.takes_rejected_calls && !rejected_.empty() && random_.chance(0.3);
  const std::string key = check.key();
  std::optional<Call> best;
  size_t* fewest_trials = nullptr;
  // Always taking the rarest kind would starve the usual ones.
  for (int wanted = random_.chance(0.5) || check.tested.host == Host::kCompiler ? kCandidates : 1,
           tries = 4 * kCandidates;
       wanted > 0 && tries > 0; --tries) {
    std::optional<Call> call = random_.pick(takes_rejected ? rejected_ : accepted_);
    if (length > 0) call = with_long_axis(*call, length, most_elements, rules_of(*call), random_);
    if (call) check.scope.prepare(*call, context_.api_traits, random_);
    if (!call || !check.applies(*call, context_.api_traits)) continue;
    --wanted;
    size_t& trials = trials_by_kind_[trial_key(length > 0 ? key + " long" : key, *call)];
    if (best && trials >= *fewest_trials) continue;
    best = std::move(call);
    fewest_trials = &trials;
  }
  if (best) ++*fewest_trials;
  return best;
}

Call CallPool::with_other_values(const Call& call, bool may_change_scalars) {
  const RuleSet* rules = rules_of(call);
  for (int tries = kTriesForValues;;) {
    Call varied = call;
    vary_elements(varied, random_);
    if (may_change_scalars) vary_scalars(varied, random_);
    if (--tries == 0 || rules == nullptr || rules->accepts(varied)) return varied;
  }
}

}  // namespace tensorhound
