#include "generate/call_mix.h"

namespace tensorhound {
namespace {

// Shares of the calls that are not meant to be valid.
constexpr double kBreakingShare = 0.55;
constexpr double kUnruledShare = 0.08;

}  // namespace

CallMix::CallMix(std::vector<RuleSet> rules, const std::vector<SignaturePtr>& declared,
                 const ValueLimits& limits, double invalid_share, uint64_t seed)
    : invalid_share_(invalid_share), random_(seed) {
  const auto add = [&](std::deque<Generator>& generators, RuleSet set) {
    generators.emplace_back(rules_.emplace_back(std::move(set)), limits, random_.next());
    if (!generators.back().can_generate()) generators.pop_back();
  };
  for (RuleSet& set : rules) add(ruled_, std::move(set));
  for (const SignaturePtr& signature : declared) add(unruled_, {signature});
}

IntendedCall CallMix::next() {
  if (ruled_.empty()) {
    Generator& generator = random_.pick(unruled_);
    return {random_.chance(0.5) ? generator.valid() : generator.wild(), Intent::kWild};
  }
  Generator& generator = random_.pick(ruled_);
  if (!random_.chance(invalid_share_)) return {generator.valid(), Intent::kValid};
  if (!unruled_.empty() && random_.chance(kUnruledShare)) {
    return {random_.pick(unruled_).valid(), Intent::kWild};
  }
  for (int tries = random_.chance(kBreakingShare) ? 3 : 0; tries > 0; --tries) {
    if (std::optional<Call> call = generator.breaking_one_rule()) {
      return {std::move(*call), Intent::kBreaksOneRule};
    }
  }
  return {generator.wild(), Intent::kWild};
}

}  // namespace tensorhound
