#include "campaign/calls/call_pool.h"

#include <algorithm>
#include <array>

#include "gen/sizes.h"
#include "gen/values.h"
#include "support/text.h"

namespace tensorhound {
namespace {

constexpr size_t kPooledCalls = 256;
constexpr int kCandidates = 8;
constexpr int kCandidatesOfADearCheck = 64;
constexpr double kDearSeconds = 0.05;
constexpr double kShareWithDistinctSizes = 0.15;
constexpr int kTriesForValues = 3;

// Calls of one kind tend to take one path through a library. The first key goes by the first dtype
// alone, so that a dear check tries each dtype before it tries every mix of them.
std::array<uint64_t, 2> trial_keys(uint64_t check, const Call& call) {
  std::string kinds;
  std::string dtypes;
  for (const Value& argument : call.arguments) kinds += static_cast<char>(argument.kind);
  for_each_tensor(call, [&](const Tensor& tensor) { dtypes += static_cast<char>(tensor.dtype); });
  return {stable_hash(dtypes.substr(0, 1), check), stable_hash(kinds + dtypes, check + 1)};
}

}  // namespace

void CallPool::add(const Call& call, bool was_accepted, double most_elements) {
  std::vector<Call>& pool = was_accepted ? accepted_ : rejected_;
  const RuleSet* rules = rules_of(call, context_.rules);
  const bool may_be_fused = was_accepted && rules != nullptr && !context_.api.is_of_the_library;
  const std::optional<Call> untied = may_be_fused && random_.chance(kShareWithDistinctSizes)
                                         ? with_distinct_sizes(call, *rules, random_)
                                         : std::nullopt;
  Call& pooled = pool.size() < kPooledCalls ? pool.emplace_back() : random_.pick(pool);
  pooled = untied && untied->largest_tensor() <= most_elements ? *untied : call;
  // Checks bring their own.
  if (const auto out = call.signature->index_of("out");
      out && call.signature->parameters[*out].is_optional)
    pooled.arguments[*out] = {};
}

bool CallPool::has_calls_with_elements() const {
  return std::ranges::any_of(accepted_,
                             [](const Call& call) { return !summarize_types(call).has_empty; });
}

std::optional<Call> CallPool::choose(const Check& check, int64_t length, double most_elements) {
  const bool takes_rejected =
      check.scope.takes_rejected_calls && !rejected_.empty() && random_.chance(0.3);
  if (!keys_.contains(&check)) keys_[&check] = check.key();
  const uint64_t key = stable_hash(keys_[&check], length > 1 ? 1 : 0);
  const auto trials_of = [&](const std::array<uint64_t, 2>& keys) {
    return trials_by_kind_[keys[0]] + trials_by_kind_[keys[1]];
  };
  std::optional<Call> best;
  std::array<uint64_t, 2> best_keys{};
  // Always taking the rarest kind would starve the usual ones.
  int wanted = random_.chance(0.5) ? kCandidates : 1;
  if (check.cost.seconds > kDearSeconds) wanted = kCandidatesOfADearCheck;
  for (int tries = 4 * std::max(wanted, kCandidates); wanted > 0 && tries > 0; --tries) {
    std::optional<Call> call = random_.pick(takes_rejected ? rejected_ : accepted_);
    const RuleSet* rules = rules_of(*call, context_.rules);
    if (length > 0) call = with_long_axis(*call, length, most_elements, rules, random_);
    while (length == 1 && call && random_.chance(0.5))
      call = with_long_axis(*call, 1, most_elements, rules, random_).value_or(*call);
    if (call) check.scope.prepare(*call, context_.api_traits, random_);
    if (!call || !check.applies(*call, context_.api_traits) || is_likely_fatal(check, *call))
      continue;
    --wanted;
    const std::array<uint64_t, 2> keys = trial_keys(key, *call);
    if (best && trials_of(keys) >= trials_of(best_keys)) continue;
    best = std::move(call);
    best_keys = keys;
  }
  for (const uint64_t each : best_keys) trials_by_kind_[each] += best ? 1 : 0;
  return best;
}

void CallPool::note_death(const Check& check, const Call& call) {
  ++deaths_by_dtype_[trial_keys(stable_hash(keys_[&check]), call).front()];
}

bool CallPool::is_likely_fatal(const Check& check, const Call& call) {
  if (deaths_by_dtype_.empty()) return false;
  const double deaths = deaths_by_dtype_[trial_keys(stable_hash(keys_[&check]), call).front()];
  return deaths > 1 && !random_.chance(1 / (deaths * deaths * deaths));
}

Call CallPool::with_other_values(const Call& call, bool may_change_scalars) {
  const RuleSet* rules = rules_of(call, context_.rules);
  for (int tries = kTriesForValues;;) {
    Call varied = call;
    vary_elements(varied, random_);
    if (may_change_scalars) vary_scalars(varied, random_);
    if (--tries == 0 || rules == nullptr || rules->accepts(varied)) return varied;
  }
}

}  // namespace tensorhound
