#include "campaign/calls/call_pool.h"

#include <algorithm>

#include "gen/sizes.h"
#include "gen/values.h"

namespace tensorhound {
namespace {

constexpr size_t kPooledCalls = 256;
constexpr double kElementsThatCompareQuickly = 1024;
constexpr int kCandidates = 32;
constexpr double kShareWithDistinctSizes = 0.15;
constexpr int kTriesForValues = 3;

std::optional<DType> first_dtype_of(const Call& call) {
  std::optional<DType> first;
  for_each_tensor(call, [&](const Tensor& tensor) { first = first.value_or(tensor.dtype); });
  return first;
}

// A result may be far larger than any input, and then takes as long to compare as hundreds.
bool is_worth_its_size(const Call& call, Random& random) {
  return random.unit() * broadcast_elements(call) <=
         std::max(kElementsThatCompareQuickly, call.largest_tensor());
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
  drop_out(pooled);
}

bool CallPool::has_calls_with_elements() const {
  return std::ranges::any_of(accepted_,
                             [](const Call& call) { return !summarize_types(call).has_empty; });
}

std::optional<Call> CallPool::choose(const Check& check, int64_t length, double most_elements) {
  const bool takes_rejected =
      check.scope.takes_rejected_calls && !rejected_.empty() && random_.chance(0.3);
  for (int tries = kCandidates; tries > 0; --tries) {
    std::optional<Call> call = random_.pick(takes_rejected ? rejected_ : accepted_);
    const RuleSet* rules = rules_of(*call, context_.rules);
    if (length > 0) call = with_long_axis(*call, length, most_elements, rules, random_);
    while (length == 1 && call && random_.chance(0.5))
      call = with_long_axis(*call, 1, most_elements, rules, random_).value_or(*call);
    if (call) check.scope.prepare(*call, context_.api_traits, random_);
    if (call && check.applies(*call, context_.api_traits) && !is_likely_fatal(check, *call) &&
        is_worth_its_size(*call, random_))
      return call;
  }
  return std::nullopt;
}

void CallPool::note_death(const Check& check, const Call& call) {
  ++deaths_[{&check, first_dtype_of(call)}];
}

bool CallPool::is_likely_fatal(const Check& check, const Call& call) {
  const auto found = deaths_.find({&check, first_dtype_of(call)});
  const double deaths = found == deaths_.end() ? 0 : found->second;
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
